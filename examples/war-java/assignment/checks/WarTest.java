import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Test;

class WarTest {
    @Test
    @DisplayName("Deals six cards alternately")
    void splitSix() {
        int[] first = new int[6], second = new int[6];
        War.splitArray(new int[] {3, 1, 13, 5, 8, 4}, first, second);
        assertArrayEquals(new int[] {3, 13, 8, 0, 0, 0}, first);
        assertArrayEquals(new int[] {1, 5, 4, 0, 0, 0}, second);
    }

    @Test
    @DisplayName("Gives the odd card to the first hand, and leaves the deck as it is")
    void splitThree() {
        int[] deck = {8, 4, 6}, first = new int[3], second = new int[3];
        War.splitArray(deck, first, second);
        assertArrayEquals(new int[] {8, 6, 0}, first);
        assertArrayEquals(new int[] {4, 0, 0}, second);
        assertArrayEquals(new int[] {8, 4, 6}, deck);
    }

    @Test
    @DisplayName("Drops the top card")
    void shiftHand() {
        int[] hand = {3, 13, 8, 0, 0};
        War.shiftForward(hand);
        assertArrayEquals(new int[] {13, 8, 0, 0, 0}, hand);
    }

    @Test
    @DisplayName("Ends a full array with a 0")
    void shiftFullArray() {
        int[] values = {4, 9, 2};
        War.shiftForward(values);
        assertArrayEquals(new int[] {9, 2, 0}, values);
    }

    @Test
    @DisplayName("Empties an array of one value")
    void shiftOne() {
        int[] values = {5};
        War.shiftForward(values);
        assertArrayEquals(new int[] {0}, values);
    }

    @Test
    void otherValuesAreDealt() {
        int[] first = new int[5], second = new int[5];
        War.splitArray(new int[] {-40, 71000, 7, 7, -1}, first, second);
        assertArrayEquals(new int[] {-40, 7, -1, 0, 0}, first);
        assertArrayEquals(new int[] {71000, 7, 0, 0, 0}, second);
    }

    @Test
    void otherValuesAreShifted() {
        int[] values = {-3, -3, 90210, -8};
        War.shiftForward(values);
        assertArrayEquals(new int[] {-3, 90210, -8, 0}, values);
    }
}
