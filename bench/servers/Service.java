import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.*;

/** Slow in the way that its argument names, beside an idle pool and a timer. */
public class Service {
    static final Object monitor = new Object();
    static final Lock lock = new ReentrantLock();
    static volatile long sink;

    static void compute() {
        for (int i = 0; i < 300_000; i++) sink = sink * 31 + i;
    }

    static void churn() {
        long[][] live = new long[1_200_000][];
        Random random = new Random();
        while (true) live[random.nextInt(live.length)] = new long[8];
    }

    static void step(String mode) {
        switch (mode) {
            case "monitor" -> { synchronized (monitor) { compute(); } }
            case "lock" -> { lock.lock(); try { compute(); } finally { lock.unlock(); } }
            case "gc" -> churn();
            default -> compute();
        }
    }

    public static void main(String[] arguments) throws Exception {
        String mode = arguments[0];
        ((ThreadPoolExecutor) Executors.newFixedThreadPool(20)).prestartAllCoreThreads();
        Executors.newScheduledThreadPool(1)
            .scheduleAtFixedRate(() -> sink++, 0, 100, TimeUnit.MILLISECONDS);
        int workers = switch (mode) { case "rest" -> 0; case "gc", "cpu" -> 1; default -> 6; };
        for (int i = 0; i < workers; i++)
            new Thread(() -> { while (true) step(mode); }, "worker-" + i).start();
        System.out.println("ready");
    }
}
