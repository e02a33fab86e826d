// Fork-join trees with a goroutine for every node.

package main

import (
	"crypto/sha1"
	"encoding/binary"
	"math"
)

const (
	fanOut    = 10
	maxQueens = 16

	t1Seed             = 19
	t1MeanChildren     = 4.0
	t1MaxChildren      = 100
	t3Seed             = 42
	t3ChanceOfChildren = 0.124875
	t3Children         = 8
)

func sum(results <-chan int, count int) (total int) {
	for ; count > 0; count-- {
		total += <-results
	}
	return total
}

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
	out <- sum(results, fanOut)
}

// The board is an array, so each call copies it.
func queens(n, row int, board [maxQueens]int8, out chan<- int) {
	if row == n {
		out <- 1
		return
	}
	safe := make([]int8, 0, maxQueens)
	for column := int8(0); int(column) < n; column++ {
		if isSafe(board[:row], column) {
			safe = append(safe, column)
		}
	}
	if len(safe) == 0 {
		out <- 0
		return
	}
	results := make(chan int, len(safe))
	for _, column := range safe {
		board[row] = column
		go queens(n, row+1, board, results)
	}
	out <- sum(results, len(safe))
}

func isSafe(board []int8, column int8) bool {
	for row, queen := range board {
		offset, distance := int(queen-column), len(board)-row
		if offset == 0 || offset == distance || offset == -distance {
			return false
		}
	}
	return true
}

type node [sha1.Size]byte

var logOfMore = math.Log(1 - 1/(1+t1MeanChildren))

func hash(bytes []byte, last int) node {
	input := append(make([]byte, 0, sha1.Size+4), bytes...)
	return sha1.Sum(binary.BigEndian.AppendUint32(input, uint32(last)))
}

func root(seed int) node {
	return hash(make([]byte, 16), seed)
}

func (n node) uniform() float64 {
	return float64(binary.BigEndian.Uint32(n[16:])&math.MaxInt32) / (1 << 31)
}

func geometric(n node, depthLeft int, out chan<- int) {
	count := 0
	if depthLeft > 0 {
		count = int(math.Min(t1MaxChildren, math.Log(1-n.uniform())/logOfMore))
	}
	if count == 0 {
		out <- 1
		return
	}
	results := make(chan int, count)
	for index := 0; index < count; index++ {
		go geometric(hash(n[:], index), depthLeft-1, results)
	}
	out <- 1 + sum(results, count)
}

func binomial(n node, count int, out chan<- int) {
	if count == 0 {
		out <- 1
		return
	}
	results := make(chan int, count)
	for index := 0; index < count; index++ {
		child, children := hash(n[:], index), 0
		if child.uniform() < t3ChanceOfChildren {
			children = t3Children
		}
		go binomial(child, children, results)
	}
	out <- 1 + sum(results, count)
}
