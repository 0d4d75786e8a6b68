package main

import (
	"context"
	"fmt"
	"net/http/httptest"
	"reflect"

	"github.com/registryd/registryd/client"
	"github.com/registryd/registryd/interop/codecs/records"
	"github.com/registryd/registryd/server"
	"github.com/registryd/registryd/storage"
)

// ballastBytes of live heap set how often the collector runs. Without it the collector
// would dominate every path that allocates, as it does in no real service.
const ballastBytes = 64 << 20

var (
	ballast = make([]byte, ballastBytes)
	ctx     = context.Background()
)

// The jobs that are timed.
const (
	encode      = "encode"
	decodeNew   = "decode-new"
	decodeReuse = "decode-reuse"
	decodeOlder = "decode-older"
)

// path is one library's way to do one job.
type path struct{ job, library string }

// timed is a path on one record. run does the job once.
type timed struct {
	path
	record string
	run    func() error
}

// suite holds every case. Each has been run once, and its result checked.
type suite struct {
	url      string
	registry *client.Client
	cases    []timed
	// sizes holds the bytes of each record in each encoding.
	sizes map[string]map[string]int
	close func()
}

var recordNames = []string{"small", "medium", "large"}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func newSuite() *suite {
	handler := must(server.Open(ctx, server.Config{Database: storage.Memory}))
	node := httptest.NewServer(handler)
	s := &suite{url: node.URL, registry: must(client.New(node.URL)), sizes: map[string]map[string]int{}}
	s.close = func() {
		node.Close()
		handler.Close()
	}
	// A type defined as another has its fields and none of its generated methods.
	type Behavior records.Behavior
	type Order records.Order
	addAvro[records.Behavior, Behavior](s, "small", records.Small())
	addAvro[records.Order, Order](s, "medium", records.OrderOf(5))
	addAvro[records.Order, Order](s, "large", records.OrderOf(200))
	addProtobuf(s, "small", protoBehavior(records.Small()))
	addProtobuf(s, "medium", protoOrder(records.OrderOf(5)))
	addProtobuf(s, "large", protoOrder(records.OrderOf(200)))
	return s
}

func (s *suite) noteSize(encoding, record string, size int) {
	if s.sizes[encoding] == nil {
		s.sizes[encoding] = map[string]int{}
	}
	s.sizes[encoding][record] = size
}

// encoder adds a case that appends to a buffer that it reuses. check is given the first result.
func (s *suite) encoder(record, library string, check func([]byte) bool, appendTo func([]byte) ([]byte, error)) {
	buf := must(appendTo(nil))
	if !check(buf) {
		panic(fmt.Sprintf("%s encodes the %s record wrongly", library, record))
	}
	s.cases = append(s.cases, timed{path{encode, library}, record, func() (err error) {
		buf, err = appendTo(buf[:0])
		return err
	}})
}

// decoder adds a case for each job. Only decodeNew gets a new target each time.
func decoder[T any](s *suite, record, library string, want *T, decode func(*T) error, jobs ...string) {
	decoderOf(s, record, library, func(got *T) bool { return reflect.DeepEqual(got, want) }, decode, jobs...)
}

func decoderOf[T any](s *suite, record, library string, check func(*T) bool, decode func(*T) error, jobs ...string) {
	for _, job := range jobs {
		target := new(T)
		if err := decode(target); err != nil || !check(target) {
			panic(fmt.Sprintf("%s decodes the %s record as %+v, %v", library, record, target, err))
		}
		run := func() error { return decode(target) }
		if job == decodeNew {
			run = func() error { return decode(new(T)) }
		}
		s.cases = append(s.cases, timed{path{job, library}, record, run})
	}
}
