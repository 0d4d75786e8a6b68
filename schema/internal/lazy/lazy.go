// Package lazy holds values that are computed on first use. Unlike sync.OnceValue,
// it allocates nothing for a value that is never asked for.
package lazy

import "sync"

// Value is safe for concurrent use. The zero Value is ready.
type Value[T any] struct {
	once  sync.Once
	value T
}

// Get returns the value, which only the first call computes.
func (l *Value[T]) Get(compute func() T) T {
	l.once.Do(func() { l.value = compute() })
	return l.value
}
