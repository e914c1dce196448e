/** A playing card. This file is provided: leave it as it is. */
public class Card {
    public final String rank;
    public final String suit;

    public Card(String rank, String suit) {
        this.rank = rank;
        this.suit = suit;
    }

    @Override
    public String toString() {
        return rank + " of " + suit;
    }
}
