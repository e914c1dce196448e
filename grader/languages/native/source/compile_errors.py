"""Plain words for the commonest messages of gcc and clang."""

import re

# Each row has a pattern for the message, and a sentence that may use the pattern's groups.
_MESSAGES = (
    (r"^'?(conio|windows|pch|stdafx|tchar|dos)\.h\b", r"`\1.h` exists only on Windows or in Visual Studio. Your work is graded on Linux, so it must do without."),
    (r"['`](\w+(?:f|cpy|cat|tok|open|gets)_s|gets_s|_?getche?|_?kbhit)'", r"`\1` is Microsoft's own, and is not there where your work is graded. Use a function of standard C."),
    (r"return type of 'main'|main' must return", "`main` must return `int`, and not `void`."),
    (r"undefined reference to ['`]main'", "There is no `main` function, which is where a program starts."),
    (r"format '(%[^']*)' expects argument of type '(\w[\w ]*) ?\*', but argument \d+ has type '\2'", r"`\1` needs the address of a variable, which is written with `&`, but gets its value."),
    (r"^expected (?:'.' or |'.', )*';'|^expected initializer before", "A `;` is missing here, or at the end of the line before."),
    (r"^expected .*at end of input|^expected '\}'", "A `{` has no matching `}`. Count the braces from the start of this function."),
    (r"function-definition is not allowed|function definition is not allowed|forbids nested functions", "A function begins inside another one. Is a `}` missing above it?"),
    (r"^expected (?:declaration|identifier or '\(') before '\}'|^extraneous closing brace", "There is a `}` too many, here or above."),
    (r"^expected '([()\]])'", r"A `\1` is missing."),
    (r"^expected (?:primary-)?expression", "A value is missing here, or an operator or a bracket is one too many."),
    (r"'(cout|cin|endl|cerr|string|vector)' (?:was not declared|does not name a type|has not been declared)", r"`\1` is not known here. It needs its `#include`, and `std::` before it or `using namespace std;`."),
    (r"'(\w+)' is not a member of 'std'|no member named '(\w+)' in namespace 'std'", r"`std::\1\2` is not known here. Is it misspelt, or is its `#include` missing?"),
    (r"'(\w+)' (?:was not declared in this scope|undeclared)|undeclared identifier '(\w+)'", r"`\1\2` is not declared here. Check its spelling, and declare it above this line, in the same block or one around it."),
    (r"implicit declaration of function '(\w+)'|call to undeclared (?:library )?function '(\w+)'", r"The function `\1\2` is not declared above this line. Check its spelling and your `#include` lines."),
    (r"'(\w+)' does not name a type|unknown type name '(\w+)'", r"`\1\2` is not a type that is known here. Check its spelling and your `#include` lines."),
    (r"(?:has no member named|no member named) '(\w+)'", r"This type has nothing called `\1`. Check the spelling."),
    (r"too (few|many) arguments to function", r"This call has too \1 arguments."),
    (r"too many arguments for format|data argument not used", "This call has more values than its format has `%` places."),
    (r"format '(%[^']*)' expects a matching|more '(%)' conversions", r"The format's `\1\2` has no value to go with it."),
    (r"format '(%[^']*)' expects argument of type '([^']*)', but argument \d+ has type '([^']*)'", r"The format `\1` needs a value of type `\2`, but gets one of type `\3`."),
    (r"^no matching (?:member )?function for call to '([^(']*)", r"No `\1` takes these arguments. Check their number and their types."),
    (r"no match for 'operator([^']+)'|invalid operands", r"An operator is used on types that it does not work for."),
    (r"(?:cannot convert|invalid conversion from) '([^']*)'.* to '([^']*)'", r"This is of type `\1`, where the type `\2` is needed."),
    (r"comparison between pointer and integer|comparison with string literal", "This compares a pointer with something else. A character has single quotes, and C strings are compared with `strcmp`."),
    (r"makes (integer from pointer|pointer from integer)|incompatible (?:pointer )?type", "A value here has the wrong type: a pointer or an array is mixed up with a single value."),
    (r"lvalue required|expression is not assignable", "The left side of this `=` cannot be assigned to. To compare, write `==`."),
    (r"(?:assignment|increment|decrement) of read-only|read-only variable|const-qualified", "This changes something that is `const`."),
    (r"subscripted value is n|invalid types .* for array subscript", "This uses `[]` on something that is not an array."),
    (r"(?:redefinition|redeclaration|multiple definition) of ['`]([^']*)'|conflicting (?:types for|declaration) '([^']*)'", r"`\1\2` is declared twice, or in two different ways."),
    (r"undefined reference to ['`]([^']*)'", r"`\1` is declared and used, but never defined. Its definition must have the same name and types."),
    (r"'else' without a previous 'if'", "This `else` has no `if`. Look for a `;` after the condition, or for missing braces."),
    (r"missing terminating (.) character", r"A `\1` is opened and never closed."),
    (r"^unterminated (?:/\* )?comment", "A comment is opened with `/*` and never closed."),
    (r"^stray .* in program|extended character|non-ASCII character", "This line has a character that is not code, such as a curly quote from a document. Type it again."),
    (r"^(.*): No such file or directory|'(.*)' file not found", r"There is no file `\1\2` to include. Check its spelling and capitals, and hand it in if it is yours."),
    (r"Permission denied", "You can include only the standard headers and the files that you hand in."),
    (r"instantiation depth exceeds|recursive template instantiation", "A template uses itself without end."),
    (r"nested depth|nested too deeply", "Files include each other without end. Give each header an include guard."),
    (r"is private within|is a private member", "This uses a private member from outside its class."),
    # The rest are warnings that a course's flags can make errors.
    (r"unused (variable|parameter) '(\w+)'", r"The \1 `\2` is never used, which this course does not allow."),
    (r"(variable|parameter) '(\w+)' set but not used", r"The \1 `\2` gets a value that is never used, which this course does not allow."),
    (r"'(\w+)' (?:is|may be) (?:used )?uninitialized", r"`\1` may be used before it has been given a value."),
    (r"control reaches end of non-void|no return statement|does not return a value", "This function can reach its end without a `return`."),
    (r"'return' with no value|return-statement with no value", "This `return` needs a value."),
    (r"'return' with a value|return-statement with a value", "A `void` function cannot return a value."),
    (r"return type defaults to|type specifier missing", "This function needs a return type. For `main`, that is `int`."),
    (r"C\+\+ style comments|// comments are not allowed", "This version of C has no `//` comments. Write `/* … */`."),
    (r"mixed declarations and code|mixing declarations and code", "In this version of C, declarations must come first in their block."),
    (r"'for' loop initial declarations", "In this version of C, declare the loop's variable before the `for`."),
    (r"variable length array|variable-length array", "An array's size must be a constant here. Use `#define`."),
    (r"comparison of integer(?: expression)?s of different sign", "This compares a signed number with an unsigned one, such as a length. Give both the same type."),
    (r"clause does not guard|misleading indentation", "The indentation suggests a block, but there are no braces."),
    (r"statement with no effect|has no effect|value computed is not used|result unused", "This statement does nothing. Is an `=` missing?"),
    (r"suggest parentheses around assignment|result of an assignment as a condition", "This condition assigns with `=`. To compare, write `==`."),
    (r"suggest parentheses around", "Add parentheses, to show which operator comes first."),
    (r"suggest braces around empty body|has empty body", "The `;` after this condition ends it, so it controls nothing."),
    (r"ISO C90 does not support (?:the )?'([^']*)'", r"This version of C has no `\1`."),
    (r'^"(\w+)" redefined|\'(\w+)\' macro redefined', r"`\1\2` is defined twice."),
    (r"empty translation unit|has no main function", "The file has no `main` function, which is where a program starts."),
)  # fmt: skip


_HEADERS = {
    "iomanip": "setprecision setw setfill", "fstream": "ifstream ofstream fstream",
    "sstream": "stringstream istringstream ostringstream", "algorithm": "sort reverse max_element min_element",
    "map": "map", "set": "set", "numeric": "accumulate", "memory": "unique_ptr shared_ptr make_unique make_shared",
    "limits": "numeric_limits", "math.h": "sqrt pow fabs floor ceil round sin cos tan exp log",
    "stdio.h": "printf scanf getchar putchar puts fgets EOF FILE stdin", "stdbool.h": "bool true false",
    "string.h": "strlen strcpy strncpy strcmp strncmp strcat strchr strstr memset memcpy",
    "stdlib.h": "malloc calloc realloc free exit rand srand atoi abs qsort", "limits.h": "INT_MAX INT_MIN",
    "ctype.h": "toupper tolower isalpha isdigit isspace isupper islower isalnum", "assert.h": "assert",
}  # fmt: skip
_UNKNOWN = r"not declared|undeclared|implicit declaration|not a member of 'std'|unknown type|not name a type|incomplete type"


def _missing_header(message: str) -> str:
    named = re.search(r"'(?:std::)?(?:basic_)?(\w+)", message)
    for header, names in _HEADERS.items():
        if named and named[1] in names.split() and re.search(_UNKNOWN, message):
            prefix = "" if header.endswith(".h") else ", and `std::` or `using namespace std;`"
            return f"`{named[1]}` is not known here. The standard one needs `#include <{header}>`{prefix}."
    return ""


def in_plain_words(message: str, line: str) -> str:
    """Empty if the message is not a common one. `line` is the student's line that it is about."""
    if "before '/' token" in message and "//" in line:
        message = "C++ style comments"
    if sentence := _missing_header(message):
        return sentence
    for pattern, sentence in _MESSAGES:
        if match := re.search(pattern, message):
            return match.expand(sentence)
    return ""
