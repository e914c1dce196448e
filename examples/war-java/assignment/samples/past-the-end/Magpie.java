import java.util.Scanner;

/** Magpie's Fate. */
public class Magpie {
    public static void main(String[] args) {
        Deck deck = new Deck(args);
        int players = askPlayers(new Scanner(System.in));
        int[] scores = new int[players];
        int winner = 0;
        for (int player = 0; player < players; player++) {
            System.out.println("Player " + (player + 1) + "'s turn.");
            scores[player] = playTurn(deck);
            if (scores[player] > scores[winner]) {
                winner = player;
            }
        }
        System.out.println("The highest score was " + scores[winner] + ". Player " + (winner + 1) + " wins.");
    }

    static int askPlayers(Scanner keyboard) {
        while (true) {
            System.out.print("How many players (1-4)? ");
            int players = keyboard.nextInt();
            if (players >= 1 && players <= 4) {
                return players;
            }
        }
    }

    static int playTurn(Deck deck) {
        int total = 0;
        for (Card card = deck.draw(); !card.rank.equals("Ace"); card = deck.draw()) {
            System.out.println("The " + card + " is worth: " + valueOf(card));
            total += valueOf(card);
        }
        System.out.println("Ace ends the game. Your score for this game is " + total + ".");
        return total;
    }

    static int valueOf(Card card) {
        boolean isRed = card.suit.equals("Diamonds") || card.suit.equals("Hearts");
        switch (card.rank) {
            case "Three": return 3;
            case "Five": return 5;
            case "Seven": return 7;
            case "Nine": return 9;
            case "Jack": return isRed ? 15 : 10;
            case "Queen": return isRed ? 18 : 14;
            case "King": return isRed ? 22 : 20;
            default: return 0;
        }
    }
}
