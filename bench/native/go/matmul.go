// Matrix multiplication by recursive quadrants.

package main

import (
	"math/rand"
	"sync"
	"time"
)

const (
	loopBelow  = 32
	cellValues = 100
)

// Square, n wide and in row order. The product of a and b is added to c.
type matrices struct {
	n       int
	a, b, c []float64
}

func (m *matrices) multiplyByLoops(size, i, j, k int) {
	for row := i; row < i+size; row++ {
		sums := m.c[row*m.n+j:][:size]
		for inner := k; inner < k+size; inner++ {
			factor := m.a[row*m.n+inner]
			for column, term := range m.b[inner*m.n+j:][:size] {
				sums[column] += factor * term
			}
		}
	}
}

func (m *matrices) multiply(size, i, j, k int) {
	if size < loopBelow {
		m.multiplyByLoops(size, i, j, k)
		return
	}
	half := size / 2
	var group sync.WaitGroup
	for inner := k; inner < k+size; inner += half {
		group.Add(4)
		for quadrant := 0; quadrant < 4; quadrant++ {
			go func(i, j, k int) {
				m.multiply(half, i, j, k)
				group.Done()
			}(i+quadrant/2*half, j+quadrant%2*half, inner)
		}
		group.Wait()
	}
}

// The answer is the number of cells that agree with a product by plain loops.
func prepareMatmul(n int) trial {
	a, b, expected := make([]float64, n*n), make([]float64, n*n), make([]float64, n*n)
	for at := range a {
		a[at], b[at] = float64(rand.Intn(cellValues)), float64(rand.Intn(cellValues))
	}
	(&matrices{n, a, b, expected}).multiplyByLoops(n, 0, 0, 0)
	m := &matrices{n, a, b, make([]float64, n*n)}
	return func() (result solution) {
		for at := range m.c {
			m.c[at] = 0
		}
		start := time.Now()
		m.multiply(n, 0, 0, 0)
		result.elapsed = time.Since(start)
		for at, cell := range m.c {
			if cell == expected[at] {
				result.answer++
			}
		}
		return result
	}
}
