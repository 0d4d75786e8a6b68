package avro

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/registryd/registryd/schema/avro"
	"github.com/registryd/registryd/schema/avro/wire"
)

// machine runs ops over one record. Input that needs no change is not written value by value:
// it stays pending, and is copied in one piece when an op is about to change the output.
type machine struct {
	wire.Reader
	out []byte
	// start is where the record begins in out.
	start int
	// pending is where the input that is still to be copied begins.
	pending int
	// copying is false while input is only checked.
	copying  bool
	failures []*failure
}

func (m *machine) convert(ops []op) {
	m.Pos = m.run(ops, 0, 1)
	m.flush(m.Pos)
	m.CheckSize(len(m.out) - m.start)
}

// flush copies the pending input up to p.
func (m *machine) flush(p int) {
	if p > m.pending && m.Err() == nil {
		m.out = append(m.out, m.Buf[m.pending:p]...)
	}
	m.pending = p
}

const highBits = 0x8080808080808080

// run runs ops so many times from position p, and returns the position after that.
// It settles the commonest values itself. All others, and so all faults, go to the wire.Reader.
func (m *machine) run(ops []op, p, times int) int {
	in := m.Buf
	for ; times > 0; times-- {
		for i := 0; i < len(ops); i++ {
			o := &ops[i]
			if uint(p) < uint(len(in)) {
				first := in[p]
				switch o.code {
				case opLong, opInt:
					if first < 0x80 {
						p++
						continue
					}
					if len(in)-p >= 8 {
						size := bits.TrailingZeros64(^binary.LittleEndian.Uint64(in[p:])&highBits)/8 + 1
						if size <= 4 || size <= 8 && o.code == opLong {
							p += size
							continue
						}
					}
				case opText:
					if size := int(first >> 1); first&0x81 == 0 && isASCII(in[p+1:], size) {
						p += 1 + size
						continue
					}
				case opBytes:
					if size := int(first >> 1); first&0x81 == 0 && size < len(in)-p {
						p += 1 + size
						continue
					}
				case opFixed:
					if o.n <= len(in)-p {
						p += o.n
						continue
					}
				case opBool:
					if first <= 1 {
						p++
						continue
					}
				case opEnum:
					if first&0x81 == 0 && int(first>>1) < o.n {
						p++
						continue
					}
				case opOptional:
					if first&^2 == 0 {
						if p++; first>>1 == o.null {
							i += o.n
						}
						continue
					}
				case opCollection:
					if first == 0 {
						p++
						continue
					}
				}
			}
			m.Pos = p
			i += m.step(o)
			if p = m.Pos; m.Err() != nil {
				return len(in)
			}
		}
	}
	return p
}

// isASCII reports whether b starts with n ASCII bytes. Near the end of b it may say no instead.
func isASCII(b []byte, n int) bool {
	for ; len(b) >= 8; b, n = b[8:], n-8 {
		high := binary.LittleEndian.Uint64(b) & highBits
		if n <= 8 || high != 0 {
			return bits.TrailingZeros64(high)/8 >= n
		}
	}
	return false
}

// step runs one op at m.Pos, and returns how many of the following ops to skip.
func (m *machine) step(o *op) int {
	switch o.code {
	case opBool:
		m.Bool()
	case opInt:
		m.Int()
	case opLong:
		m.Long()
	case opFixed:
		m.Fixed(o.n)
	case opBytes:
		m.Bytes()
	case opText:
		m.Text()
	case opEnum:
		m.Index(o.n)
	case opOptional:
		if m.Index(2) == int(o.null) {
			return o.n
		}
	case opUnion:
		if i := m.Index(len(o.branches)); m.Err() == nil {
			m.Pos = m.run(o.branches[i], m.Pos, 1)
		}
	case opCollection:
		m.collection(o)
	case opCall:
		if m.Enter() {
			m.Pos = m.run(o.body, m.Pos, 1)
		}
		m.Leave()
	case opInsert:
		m.flush(m.Pos)
		m.out = append(m.out, o.data...)
		m.CheckSize(len(m.out) - m.start)
	case opDrop:
		m.flush(m.Pos)
		m.copying = false
		m.Pos = m.run(o.body, m.Pos, 1)
		m.copying, m.pending = true, m.Pos
	case opToReal:
		m.toReal(o)
	case opMapIndex:
		m.mapIndex(o)
	case opReorder:
		m.reorder(o)
	case opUnreadable:
		m.failures = append(m.failures, &o.failure)
	}
	return 0
}

func (m *machine) toReal(o *op) {
	m.flush(m.Pos)
	var whole int64
	switch o.from {
	case avro.Float:
		m.out = wire.AppendDouble(m.out, float64(m.Float()))
		m.pending = m.Pos
		return
	case avro.Int:
		whole = int64(m.Int())
	default:
		whole = m.Long()
	}
	if m.pending = m.Pos; o.to == avro.Float {
		m.out = wire.AppendFloat(m.out, float32(whole))
	} else {
		m.out = wire.AppendDouble(m.out, float64(whole))
	}
}

func (m *machine) mapIndex(o *op) {
	m.flush(m.Pos)
	i := m.Index(len(o.targets))
	if m.Err() != nil {
		return
	}
	if m.pending = m.Pos; o.targets[i] >= 0 {
		m.out = wire.AppendLong(m.out, int64(o.targets[i]))
	}
	if branch := o.branches[i]; len(branch) > 0 {
		m.Pos = m.run(branch, m.Pos, 1)
	}
}

// collection reads an array or map. However the input is cut into blocks, the output is what
// Java writes: one block that does not state its size.
func (m *machine) collection(o *op) {
	header := m.Pos
	b := m.Block(o.n)
	if b.Len == 0 || !m.Enter() {
		return
	}
	// The first header is, or will be once it is flushed, at out[countAt:countEnd].
	countAt := len(m.out) + header - m.pending
	countEnd, total, rewrite := countAt+m.Pos-header, 0, b.Sized()
	for b.Len > 0 {
		total += b.Len
		m.items(o, b.Len)
		header = m.Pos
		if b = m.NextBlock(b); b.Len > 0 && m.copying {
			m.flush(header)
			m.pending, rewrite = m.Pos, true
		}
	}
	m.Leave()
	if rewrite && m.copying && m.Err() == nil {
		m.flush(m.Pos)
		var count [binary.MaxVarintLen64]byte
		m.out = slices.Replace(m.out, countAt, countEnd, wire.AppendLong(count[:0], int64(total))...)
	}
}

func (m *machine) items(o *op, count int) {
	switch {
	case len(o.body) == 0:
	case len(o.body) == 1 && o.body[0].code == opFixed:
		m.Fixed(count * o.body[0].n)
	default:
		m.Pos = m.run(o.body, m.Pos, count)
	}
}

// reorder converts a record's segments in the order of the input and then rearranges them.
// It needs no memory but the output's: a table of where each segment ends goes in front of
// the segments, and their copy in the right order goes behind them.
func (m *machine) reorder(o *op) {
	const entry = 8
	m.flush(m.Pos)
	table, tableSize := len(m.out), entry*(len(o.branches)+1)
	m.out = slices.Grow(m.out, tableSize)[:table+tableSize]
	m.start += tableSize // the table does not count towards the size limit
	binary.LittleEndian.PutUint64(m.out[table:], uint64(len(m.out)))
	for i, segment := range o.branches {
		if m.Pos = m.run(segment, m.Pos, 1); m.Err() != nil {
			return
		}
		m.flush(m.Pos)
		binary.LittleEndian.PutUint64(m.out[table+entry*(i+1):], uint64(len(m.out)))
	}
	m.start -= tableSize
	end := len(m.out)
	for _, i := range o.targets {
		bounds := m.out[table+entry*int(i):]
		m.out = append(m.out, m.out[binary.LittleEndian.Uint64(bounds):binary.LittleEndian.Uint64(bounds[entry:])]...)
	}
	m.out = append(m.out[:table], m.out[end:]...)
}
