// Counts and sorts numbers, for bench/runtimes.py.
package main

import (
	"math/rand"
	"sort"
	"strconv"
)

func main() {
	for round := 0; round < 12; round++ {
		counts := map[string]int{}
		numbers := rand.Perm(500000)
		for _, number := range numbers[:200000] {
			counts[strconv.Itoa(number%5000)]++
		}
		sort.Ints(numbers)
	}
}
