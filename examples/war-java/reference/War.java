/** The two steps of War that work on a hand: its cards come first, and then zeros. */
public class War {
    /** Deals source alternately into first and second, starting with first. */
    public static void splitArray(int[] source, int[] first, int[] second) {
        for (int i = 0; i < source.length; i++) {
            if (i % 2 == 0) {
                first[i / 2] = source[i];
            } else {
                second[i / 2] = source[i];
            }
        }
    }

    /** Moves every value one place forward. The first one goes, and the last becomes 0. */
    public static void shiftForward(int[] values) {
        for (int i = 1; i < values.length; i++) {
            values[i - 1] = values[i];
        }
        values[values.length - 1] = 0;
    }
}
