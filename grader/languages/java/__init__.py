"""Java. It has console programs and JUnit files, and checks in Python cannot call its methods.

javac runs in one sandbox and the JVM in another. `launcher/` is the code that starts there.
"""
