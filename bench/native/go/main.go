// Usage: bench-go <workload> <threads> <warm-up size> <warm-up runs> <warm-up ms> <size> <ms>
package main

import (
	"fmt"
	"log"
	"os"
	"regexp"
	"runtime"
	"strconv"
	"time"
)

type solution struct {
	answer  int
	elapsed time.Duration
}

// A trial solves a problem once.
type trial func() solution

func solve(workload string, size int) int {
	out := make(chan int, 1)
	switch workload {
	case "fib":
		go fib(size, out)
	case "skynet":
		go skynet(size, 0, out)
	case "nqueens":
		go queens(size, 0, [maxQueens]int8{}, out)
	case "uts-t1":
		go geometric(root(t1Seed), size, out)
	case "uts-t3":
		go binomial(root(t3Seed), size, out)
	case "channel":
		go channel(size, out)
	case "spawn-many":
		tally(size, identity, out)
	case "ping-pong":
		go tally(size, ping, out)
	case "yield-many":
		tally(size, yielder, out)
	case "chained-spawn":
		go link(size, 0, out)
	default:
		log.Fatalf("unknown workload %s", workload)
	}
	return <-out
}

func prepare(workload string, size int) trial {
	if workload == "matmul" {
		return prepareMatmul(size)
	}
	return func() solution {
		start := time.Now()
		answer := solve(workload, size)
		return solution{answer, time.Since(start)}
	}
}

func repeat(run trial, leastRuns, ms int) []solution {
	end := time.Now().Add(time.Duration(ms) * time.Millisecond)
	var solutions []solution
	for len(solutions) < leastRuns || time.Now().Before(end) {
		solutions = append(solutions, run())
	}
	return solutions
}

func peakKilobytes() string {
	status, _ := os.ReadFile("/proc/self/status")
	if match := regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status); match != nil {
		return string(match[1])
	}
	return ""
}

func number(at int) int {
	value, err := strconv.Atoi(os.Args[at])
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	workload := os.Args[1]
	runtime.GOMAXPROCS(number(2))
	repeat(prepare(workload, number(3)), number(4), number(5))
	for _, result := range repeat(prepare(workload, number(6)), 1, number(7)) {
		fmt.Println(result.answer, result.elapsed.Seconds()*1000)
	}
	fmt.Println(peakKilobytes())
}
