// Counts primes, for bench/runtimes.py.
public class Primes {
    static boolean isPrime(int number) {
        for (int divisor = 2; divisor * divisor <= number; divisor++)
            if (number % divisor == 0)
                return false;
        return true;
    }

    public static void main(String[] arguments) {
        int count = 0;
        for (int number = 2; number < 4000000; number++)
            count += isPrime(number) ? 1 : 0;
        System.out.println(count);
    }
}
