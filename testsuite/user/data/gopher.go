// SPDX-License-Identifier: GPL-2.0-or-later
// Goroutines whose stacks grow under their calls, which change threads, and some of which panic.
package main

import (
	"runtime"
	"sync"
)

//go:noinline
func triangle(n int) int {
	var pad [600]int

	pad[n%600] = n
	runtime.Gosched()
	if n == 0 {
		return 0
	}
	return triangle(n-1) + pad[n%600]
}

//go:noinline
func risky(n int) int {
	if n%2 == 1 {
		panic(n)
	}
	return n * (n + 1) / 2
}

func main() {
	var group sync.WaitGroup

	for i := 0; i < 4; i++ {
		group.Add(1)
		go func(i int) {
			defer group.Done()
			defer func() { recover() }()
			triangle(24)
			risky(i)
		}(i)
	}
	group.Wait()
}
