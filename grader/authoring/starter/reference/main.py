from vowels import count_vowels

text = input("Text: ")
print("Vowels:", count_vowels(text))
