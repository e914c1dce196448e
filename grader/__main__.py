from .cli import main

if __name__ == "__main__":  # a class's worker processes import this file too
    main()
