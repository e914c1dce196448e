/** The two steps of War that work on a hand: its cards come first, and then zeros. */
public class War {
    /** Deals source alternately into first and second, starting with first. */
    public static void splitArray(int[] source, int[] first, int[] second) {
        // Write your code here.
    }

    /** Moves every value one place forward. The first one goes, and the last becomes 0. */
    public static void shiftForward(int[] values) {
        // Write your code here.
    }
}
