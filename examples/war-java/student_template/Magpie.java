/** Magpie's Fate. */
public class Magpie {
    public static void main(String[] args) {
        Deck deck = new Deck(args);
        // Write your code here.
    }
}
