// Usage: bench-go <workload> <size> <threads>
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

const (
	fanOut   = 10
	capacity = 1024
)

func fib(n int, out chan<- int) {
	if n < 2 {
		out <- n
		return
	}
	results := make(chan int, 2)
	go fib(n-1, results)
	go fib(n-2, results)
	out <- <-results + <-results
}

func skynet(size, first int, out chan<- int) {
	if size == 1 {
		out <- first
		return
	}
	share := size / fanOut
	results := make(chan int, fanOut)
	for child := 0; child < fanOut; child++ {
		go skynet(share, first+child*share, results)
	}
	sum := 0
	for child := 0; child < fanOut; child++ {
		sum += <-results
	}
	out <- sum
}

func channel(count int, out chan<- int) {
	values := make(chan int, capacity)
	go func() {
		for value := 0; value < count; value++ {
			values <- value
		}
		close(values)
	}()
	sum := 0
	for value := range values {
		sum += value
	}
	out <- sum
}

func run(workload string, size int) int {
	out := make(chan int, 1)
	switch workload {
	case "fib":
		go fib(size, out)
	case "skynet":
		go skynet(size, 0, out)
	case "channel":
		go channel(size, out)
	default:
		log.Fatalf("unknown workload %s", workload)
	}
	return <-out
}

func peakKilobytes() string {
	status, _ := os.ReadFile("/proc/self/status")
	if match := regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status); match != nil {
		return string(match[1])
	}
	return ""
}

func number(text string) int {
	value, err := strconv.Atoi(text)
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	workload, size := os.Args[1], number(os.Args[2])
	runtime.GOMAXPROCS(number(os.Args[3]))
	run(workload, size)
	start := time.Now()
	answer := run(workload, size)
	fmt.Println(answer, time.Since(start).Seconds()*1000, peakKilobytes())
}
