package client

import (
	"context"
	"encoding/binary"
	"fmt"
	"maps"
	"sync"
	"sync/atomic"

	"github.com/registryd/registryd/client/internal/codec"
	"github.com/registryd/registryd/schema"
)

// maxPrepared bounds the schemas that one decoder keeps ready. One that is dropped is
// prepared again from the client's cache.
const maxPrepared = 1024

// table holds what a decoder has prepared for each schema that it has met, failures included.
// Reading it takes no lock.
type table[V any] struct {
	client *Client
	// scope is the context in which IDs are looked up.
	scope   string
	prepare func(*Definition) (V, error)

	// recent spares most records the map. An ID's place is its remainder.
	recent [64]atomic.Pointer[prepared[V]]
	// byID and byGUID are replaced under mu and never changed.
	byID   atomic.Pointer[map[int]*prepared[V]]
	byGUID atomic.Pointer[map[GUID]*prepared[V]]
	mu     sync.Mutex
}

type prepared[V any] struct {
	id    int
	value V
	// indexed says that Protobuf message indexes follow the frame.
	indexed bool
	err     error
}

// quick returns what is in recent for a record that has an ID in front, or else nil.
func (t *table[V]) quick(record []byte) *prepared[V] {
	if len(record) < idFrameSize || record[0] != magicID {
		return nil
	}
	id := binary.BigEndian.Uint32(record[1:])
	if p := t.recent[id%uint32(len(t.recent))].Load(); p != nil && p.id == int(id) {
		return p
	}
	return nil
}

func (t *table[V]) find(frame Frame) *prepared[V] {
	if frame.byGUID() {
		return load(&t.byGUID, frame.GUID)
	}
	return load(&t.byID, frame.ID)
}

func load[K comparable, V any](p *atomic.Pointer[map[K]*V], key K) *V {
	if m := p.Load(); m != nil {
		return (*m)[key]
	}
	return nil
}

func store[K comparable, V any](p *atomic.Pointer[map[K]*V], key K, value *V) {
	next := map[K]*V{}
	if m := p.Load(); m != nil {
		next = maps.Clone(*m)
	}
	for victim := range next {
		if len(next) < maxPrepared {
			break
		}
		delete(next, victim)
	}
	next[key] = value
	p.Store(&next)
}

// open finds the schema of a record, whose frame is in header if that is not nil.
func (t *table[V]) open(ctx context.Context, header, record []byte) (value V, index, payload []byte, err error) {
	framed := record
	if header != nil && record != nil {
		framed = header
	}
	frame, payload, err := ParseFrame(framed)
	if err != nil {
		return value, nil, nil, err
	}
	p := t.find(frame)
	if p != nil {
		t.client.counters.stripe().hits.Add(1)
	} else if p, err = t.add(ctx, frame); err != nil {
		return value, nil, nil, err
	}
	if p.err != nil {
		return value, nil, nil, p.err
	}
	if p.indexed {
		if index, payload, err = codec.CutIndex(payload); err != nil {
			return value, nil, nil, err
		}
	}
	if header != nil {
		if len(payload) > 0 {
			return value, nil, nil, fmt.Errorf("%w: the header has %d bytes after its frame", ErrTrailingBytes, len(payload))
		}
		payload = record
	}
	return p.value, index, payload, nil
}

func (t *table[V]) add(ctx context.Context, frame Frame) (*prepared[V], error) {
	d, err := t.client.Definition(ctx, t.scope, frame)
	if err != nil {
		return nil, err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if p := t.find(frame); p != nil {
		return p, nil
	}
	p := &prepared[V]{indexed: d.Type == schema.Protobuf}
	if p.value, err = t.prepare(d); err != nil {
		p.err = fmt.Errorf("schema %v: %w", frame, err)
	}
	t.put(frame, p)
	return p, nil
}

// put needs mu, once the table is shared.
func (t *table[V]) put(frame Frame, p *prepared[V]) {
	if frame.byGUID() {
		store(&t.byGUID, frame.GUID, p)
		return
	}
	p.id = frame.ID
	if store(&t.byID, frame.ID, p); p.err == nil {
		t.recent[uint(frame.ID)%uint(len(t.recent))].Store(p)
	}
}
