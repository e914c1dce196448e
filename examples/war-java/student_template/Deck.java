import java.util.Random;

/** An endless deck. This file is provided: leave it as it is. */
public class Deck {
    private static final String[] RANKS =
            "Ace Two Three Four Five Six Seven Eight Nine Ten Jack Queen King".split(" ");
    private static final String[] SUITS = "Clubs Diamonds Hearts Spades".split(" ");

    private final Random random = new Random();
    private final String[] top;
    private int drawn;

    /** Its first cards are those given, such as "King-Hearts". The rest are random. */
    public Deck(String[] top) {
        this.top = top;
    }

    public Card draw() {
        if (drawn < top.length) {
            String[] parts = top[drawn++].split("-");
            return new Card(parts[0], parts[1]);
        }
        return new Card(RANKS[random.nextInt(RANKS.length)], SUITS[random.nextInt(SUITS.length)]);
    }
}
