"""Plain words for the commonest messages of javac."""

import re

# Each row has a pattern for the message, and a sentence that may use the pattern's groups.
_MESSAGES = (
    (r"^';' expected", "A `;` is missing here."),
    (r"^reached end of file while parsing", "A `{` has no matching `}`. Count the braces, and check that the indentation agrees with them."),
    (r"^class, interface, (?:or )?enum.* expected", "This stands outside any class. Is there a `}` too many above it?"),
    (r"^'([()\]{])' expected", r"javac expected a `\1` here."),
    (r"^(?:class|interface|enum) (\w+) is public, should be declared in a file named", r"The public class `\1` must be in a file of its own name. Give the class the name of this file."),
    (r"^cannot find symbol; symbol: class (Scanner|\w*List|\w*Map|\w*Set|Random|Stack|Queue|Iterator);", r"`\1` is not known here. Add `import java.util.\1;` at the top."),
    (r"^cannot find symbol; symbol: variable (Arrays|Collections|Objects);", r"`\1` is not known here. Add `import java.util.\1;` at the top."),
    (r"^cannot find symbol; symbol: class (\w+)", r"There is no class `\1`. Check its spelling and capitals. Import it, or hand it in if it is yours."),
    (r"^cannot find symbol; symbol: variable length; location: .* type String$", "A string's length is a method: `length()`."),
    (r"^cannot find symbol; symbol: method (?:length|size)\(\); location: .*\[\]$", "An array's length is `length`, without brackets."),
    (r"^cannot find symbol; symbol: (?:method|variable) (.*?); location: variable \w+ of type (.*)", r"The type `\2` has no `\1`. Check the spelling and the capitals."),
    (r"^cannot find symbol; symbol: variable (\w+)", r"`\1` is not declared here. Check its spelling, and declare it above this line, in the same block or one around it."),
    (r"^cannot find symbol; symbol: method ([^;]*)", r"There is no method `\1`. Check its spelling and capitals."),
    (r"^package system does not exist", "`System` begins with a capital letter."),
    (r"^package (\S+) does not exist", r"`\1` is not known here. Check its spelling. Only Java's own library, the course's and your files can be used."),
    (r"possible lossy conversion from (\w+) to (\w+)", r"This is a `\1`, where the type `\2` is needed, and that could lose part of the value."),
    (r"^incompatible types: (.*?) cannot be converted to ([^;]*)", r"This is of type `\1`, where the type `\2` is needed."),
    (r"^incompatible types: missing return value", "This `return` needs a value."),
    (r"^incompatible types: unexpected return value", "A `void` method cannot return a value."),
    (r"^missing return statement", "This method can reach its end without a `return`."),
    (r"^variable (\w+) might not have been initialized", r"`\1` may be used before it has been given a value."),
    (r"^variable (\w+) is already defined", r"`\1` is declared twice. To change it, leave out its type."),
    (r"^non-static (?:method|variable) (\S+) cannot be referenced from a static", r"`\1` belongs to an object, but is used here without one. Should it be `static`?"),
    (r"^(?:method|constructor) (\w+) in \w+ \S+ cannot be applied to given types; +required: ([^;]*); found: ([^;]*)", r"`\1` takes (\2), but gets (\3)."),
    (r"^no suitable (?:method|constructor) found for ([^;]*)", r"Nothing fits the call `\1`. Check the number and the types of its arguments."),
    (r"^(\S+) has private access in (\S+)", r"`\1` is private to `\2`, so it cannot be used from outside."),
    (r"^unreported exception (\w+)", r"This can throw `\1`. Catch that, or declare it with `throws`."),
    (r"^unreachable statement", "This line can never run, because of the `return`, `break` or endless loop before it."),
    (r"^'else' without 'if'|^illegal start of type$", "This does not belong where it stands. Check the braces, and look for a `;` after a condition."),
    (r"^unclosed (string|character) literal", r"A \1 is opened and never closed. A string has double quotes, and one character single ones."),
    (r"^illegal character", "This line has a character that is not code, such as a curly quote from a document. Type it again."),
    (r"^invalid method declaration; return type required", "This method needs a return type. If it is a constructor, its name must be the class's."),
    (r"^bad operand types? .*for \w+ operator '(.*?)'", r"`\1` does not work for these types."),
    (r"^(\w+) cannot be dereferenced", r"A value of type `\1` has no methods or fields."),
    (r"^(\w+) is not abstract and does not override abstract method (\S+)", r"`\1` must have the method `\2`."),
    (r"^cannot assign a value to final variable (\w+)", r"`\1` is `final`, so it cannot be changed."),
)  # fmt: skip
# These are for an error in a test, which comes from what the work offers.
_MISFITS = (
    (r"^cannot find symbol; symbol: (?:method|variable) (.*?); location: (?:.* type|class|interface) (\S+)", r"It uses `\1`, which `\2` does not have."),
    (r"^cannot find symbol; symbol: (?:class|variable) (\w+)", r"It uses `\1`, which your code does not define."),
    (r"^non-static (?:method|variable) (\S+) cannot be referenced", r"It needs `\1` to be `static`."),
    (r"^(\S+) (?:has private access|has protected access|is not public) in", r"It needs `\1` to be `public`."),
    (r"^(?:method|constructor) (\w+) in .* given types; +required: ([^;]*); found: ([^;]*)", r"It gives `\1` (\3), but yours takes (\2)."),
    (r"^incompatible types: (?:possible lossy conversion from (\w+) to (\w+)|(.*?) cannot be converted to ([^;]*))", r"A value of type `\1\3` stands where `\2\4` is needed. Check the types of your parameters and result."),
    (r"^'void' type not allowed", "It needs a result, but your method is `void`."),
    (r"^unreported exception (\w+)", r"It does not expect your method to declare `throws \1`."),
)  # fmt: skip


def in_plain_words(message: str, is_in_test: bool) -> str:
    """Empty if the message is not a common one."""
    rows = _MISFITS if is_in_test else _MESSAGES
    for pattern, sentence in rows:
        if match := re.search(pattern, message.replace(";;", ";")):
            return match.expand(sentence).replace("(no arguments)", "no arguments")
    return ""
