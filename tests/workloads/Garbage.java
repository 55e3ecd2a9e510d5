/** Allocates for as many rounds as its argument says, keeping some of it alive; then idles. */
public class Garbage {
    public static void main(String[] arguments) throws Exception {
        Object[] kept = new Object[200_000];
        for (long i = 0; i < Long.parseLong(arguments[0]); i++) {
            kept[(int) (i * 7919 % kept.length)] = new int[16];
        }
        Thread.sleep(100);
    }
}
