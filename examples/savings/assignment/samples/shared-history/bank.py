from savings import Account

account = Account()
while (choice := input("(d)eposit, (w)ithdraw or (q)uit? ")) != "q":
    if choice in ("d", "w"):
        action = account.deposit if choice == "d" else account.withdraw
        amount = float(input("Amount? "))
        try:
            action(amount)
            print(f"Balance: {account.balance:.2f}")
        except ValueError:
            print("Not enough money.")

with open("statement.txt", "w") as statement:
    for amount in account.history:
        print(f"{amount:.2f}", file=statement)
