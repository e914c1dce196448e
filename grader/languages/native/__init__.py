"""C and C++. A check calls the student's functions through adapters that are generated for them.

`source/` reads code without running it. `calling/` turns the instructor's declarations into
adapters, and values into bytes. `building/` compiles a submission once, in a sandbox. `running/`
runs the binaries in another sandbox. `frameworks/` has test files in C and C++.
Start at `language`.
"""
