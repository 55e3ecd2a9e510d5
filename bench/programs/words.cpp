// Counts and sorts random words, for bench/runtimes.py.
#include <algorithm>
#include <map>
#include <random>
#include <string>
#include <vector>

int main()
{
    std::mt19937 random;
    size_t total = 0;

    for (int round = 0; round < 12; round++) {
        std::map<std::string, int> counts;
        std::vector<unsigned> numbers(500000);
        for (int i = 0; i < 100000; i++)
            counts[std::to_string(random() % 5000)]++;
        std::generate(numbers.begin(), numbers.end(), std::ref(random));
        std::sort(numbers.begin(), numbers.end());
        total += counts.size() + numbers[0];
    }
    return total == 0;
}
