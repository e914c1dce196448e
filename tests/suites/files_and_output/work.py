def greet(name):
    print(f"Hello, {name}")  # wrong: print("Hello", name)
def save(path):
    with open(path, "w") as file:
        file.write("one\ntwo\n")  # wrong: file.write("one")
def count_lines(path):
    with open(path) as file:
        return len(file.readlines())
