// The channel workload, and four shaped like Tokio's scheduler benchmarks.

package main

import (
	"runtime"
	"sync"
	"sync/atomic"
)

const (
	capacity = 1024
	yields   = 1000
)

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

// tally runs each task on a goroutine of its own, and adds up the results.
func tally(count int, task func(index int) int, out chan<- int) {
	var total atomic.Int64
	var group sync.WaitGroup
	group.Add(count)
	for index := 0; index < count; index++ {
		go func(index int) {
			total.Add(int64(task(index)))
			group.Done()
		}(index)
	}
	group.Wait()
	out <- int(total.Load())
}

func identity(value int) int {
	return value
}

func ping(value int) int {
	there, back := make(chan int, 1), make(chan int, 1)
	go func() { back <- <-there }()
	there <- value
	return <-back
}

func yielder(int) (made int) {
	for ; made < yields; made++ {
		runtime.Gosched()
	}
	return made
}

func link(left, made int, out chan<- int) {
	if left == 0 {
		out <- made
		return
	}
	go link(left-1, made+1, out)
}
