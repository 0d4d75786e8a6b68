// Package fixpoint remembers the answers to questions that may depend on themselves,
// as those about recursive schemas do.
package fixpoint

// Memo answers a question that is asked again while it is being worked on with a hope: the zero V.
// If the hope turns out wrong, the answers that may have relied on it are forgotten.
// The zero Memo is ready for use.
type Memo[K comparable, V any] struct {
	entries map[K]entry[V]
	// hopeful lists, oldest first, the keys whose answer is the hope.
	hopeful []K
}

type entry[V any] struct {
	answer         V
	open, reliedOn bool
}

// Get returns the answer for a key. compute also reports whether its answer is the hope.
func (m *Memo[K, V]) Get(key K, compute func() (answer V, asHoped bool)) V {
	if e, known := m.entries[key]; known {
		if e.open && !e.reliedOn {
			m.entries[key] = entry[V]{open: true, reliedOn: true}
		}
		return e.answer
	}
	if m.entries == nil {
		m.entries = map[K]entry[V]{}
	}
	m.entries[key] = entry[V]{open: true}
	start := len(m.hopeful)
	answer, asHoped := compute()
	if asHoped {
		m.hopeful = append(m.hopeful, key)
	} else if m.entries[key].reliedOn {
		for _, doubtful := range m.hopeful[start:] {
			delete(m.entries, doubtful)
		}
		m.hopeful = m.hopeful[:start]
	}
	m.entries[key] = entry[V]{answer: answer}
	return answer
}
