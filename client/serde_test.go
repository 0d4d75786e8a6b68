package client_test

import (
	"bytes"
	"errors"
	"net/http"
	"net/http/httputil"
	"net/url"
	"reflect"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/client"
	"github.com/registryd/registryd/compat/report"
	"github.com/registryd/registryd/registrytest"
)

func newRegistry(t *testing.T) *client.Client {
	t.Helper()
	return connect(t, registrytest.New(t).URL)
}

func newSerde[T any](t *testing.T, c *client.Client, subject string, options ...client.SerdeOption) *client.Serde[T] {
	t.Helper()
	s, err := client.NewSerde[T](t.Context(), c, subject, options...)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func newDecoder[T any](t *testing.T, c *client.Client, options ...client.SerdeOption) *client.Decoder[T] {
	t.Helper()
	d, err := client.NewDecoder[T](c, options...)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func encode[T any](t *testing.T, s *client.Serde[T], v T) []byte {
	t.Helper()
	record, err := s.Append(nil, &v)
	if err != nil {
		t.Fatal(err)
	}
	return record
}

func wantDecoded[T any](t *testing.T, d *client.Decoder[T], record []byte, want T) {
	t.Helper()
	var got T
	if err := d.Decode(t.Context(), record, &got); err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v, %v\nwant %+v", got, err, want)
	}
}

func decodeError[T any](t *testing.T, d *client.Decoder[T], record []byte) error {
	return d.Decode(t.Context(), record, new(T))
}

func register(t *testing.T, c *client.Client, subject, text string, references ...api.Reference) client.Frame {
	t.Helper()
	v, err := c.Register(t.Context(), subject, api.Registration{Schema: api.Schema{Text: text, References: references}})
	if err != nil {
		t.Fatal(err)
	}
	return client.Frame{ID: v.ID}
}

type Behavior struct {
	UserID   int64   `avro:"userId"`
	Category string  `avro:"category"`
	Score    float64 `avro:"score"`
}

type BehaviorV2 struct {
	Channel string  `avro:"channel" default:"web"`
	UserID  int64   `avro:"userId"`
	Rating  float64 `avro:"rating" aliases:"score"`
}

func (BehaviorV2) AvroName() string { return "Behavior" }

type NarrowBehavior struct {
	UserID int64   `avro:"userId"`
	Score  float32 `avro:"score"`
}

func (NarrowBehavior) AvroName() string { return "Behavior" }

var books = Behavior{UserID: 1, Category: "books", Score: 0.5}

func TestRecordIsTheIDAndThePlainPayload(t *testing.T) {
	s := newSerde[Behavior](t, newRegistry(t), "behavior-value")
	got, err := s.Append([]byte("kept"), &books)
	if want := "kept\x00\x00\x00\x00\x01\x02\x0abooks\x00\x00\x00\x00\x00\x00\xe0\x3f"; err != nil || string(got) != want {
		t.Fatalf("got %q, %v; want %q", got, err, want)
	}
}

func TestConsumerReadsAnOlderVersion(t *testing.T) {
	registry := registrytest.New(t)
	record := encode(t, newSerde[Behavior](t, connect(t, registry.URL), "behavior-value"), books)
	consumer := connect(t, registry.URL)
	d := newDecoder[BehaviorV2](t, consumer)
	for range 3 {
		wantDecoded(t, d, record, BehaviorV2{Channel: "web", UserID: 1, Rating: 0.5})
	}
	if got, want := consumer.Stats(), (client.Stats{CacheHits: 2, Fetches: 1, Conversions: 3}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestIncompatibleVersionIsRefusedBothWays(t *testing.T) {
	c := newRegistry(t)
	record := encode(t, newSerde[Behavior](t, c, "behavior-value"), books)
	if _, err := client.NewSerde[NarrowBehavior](t.Context(), c, "behavior-value"); client.Code(err) != api.IncompatibleSchema {
		t.Errorf("registering: got %v", err)
	}
	err := decodeError(t, newDecoder[NarrowBehavior](t, c), record)
	wantError(t, err, client.ErrIncompatible, "score")
	if _, ok := errors.AsType[*report.IncompatibleError](err); !ok {
		t.Errorf("%v holds no report", err)
	}
}

func TestKnownIDsOutliveTheRegistry(t *testing.T) {
	registry := registrytest.New(t)
	old := encode(t, newSerde[Behavior](t, connect(t, registry.URL), "behavior-value"), books)
	target, _ := url.Parse(registry.URL)
	var down atomic.Bool
	proxy := newStub(t, func(w http.ResponseWriter, r *http.Request) {
		if down.Load() {
			hangUp(w, r)
		}
		httputil.NewSingleHostReverseProxy(target).ServeHTTP(w, r)
	})
	c := connect(t, proxy.URL)
	s := newSerde[BehaviorV2](t, c, "behavior-value")
	want := BehaviorV2{Channel: "web", UserID: 1, Rating: 0.5}
	wantDecoded(t, s.Decoder, old, want)

	down.Store(true)
	wantDecoded(t, s.Decoder, old, want)
	wantDecoded(t, newDecoder[BehaviorV2](t, c), encode(t, s, want), want)
	err := decodeError(t, s.Decoder, client.Frame{ID: 99}.Append(nil))
	if wantError(t, err, client.ErrUnavailable); errors.Is(err, client.ErrUnknownID) {
		t.Errorf("an outage passed for an unknown ID: %v", err)
	}
}

func TestBadRecordsHaveDistinctErrors(t *testing.T) {
	c := newRegistry(t)
	s := newSerde[Behavior](t, c, "behavior-value", client.WithLimits(client.Limits{Size: 100}))
	good := encode(t, s, books)
	type Other struct{ Note *string }
	records := map[error][]byte{
		client.ErrTombstone:     nil,
		client.ErrBadMagic:      []byte(`{"userId":1}`),
		client.ErrTruncated:     good[:len(good)-1],
		client.ErrTrailingBytes: append(slices.Clone(good), 0),
		client.ErrMalformed:     bytes.Replace(good, []byte("books"), []byte("b\xffoks"), 1),
		client.ErrLimit:         append(slices.Clone(good), make([]byte, 100)...),
		client.ErrUnknownID:     client.Frame{ID: 99}.Append(nil),
		client.ErrWrongType:     encode(t, newSerde[Other](t, c, "other-value"), Other{}),
	}
	for want, record := range records {
		got := books
		err := s.Decode(t.Context(), record, &got)
		for sentinel := range records {
			if errors.Is(err, sentinel) != errors.Is(want, sentinel) {
				t.Errorf("got %q, want only %q", err, want)
			}
		}
		if got != (Behavior{}) {
			t.Errorf("%v: the target still holds %+v", want, got)
		}
	}
}

func TestTopTypeIsMatchedByName(t *testing.T) {
	c := newRegistry(t)
	record := encode(t, newSerde[Behavior](t, c, "behavior-value", client.WithName("com.acme.Behavior")), books)
	wantDecoded(t, newDecoder[Behavior](t, c), record, books)
	wantDecoded(t, newDecoder[Behavior](t, c, client.WithName("com.acme.Behavior")), record, books)
	wantError(t, decodeError(t, newDecoder[Behavior](t, c, client.WithName("org.other.Behavior")), record), client.ErrWrongType, "com.acme.Behavior")

	type AllOptional struct{ Note *string }
	wantError(t, decodeError(t, newDecoder[AllOptional](t, c), record), client.ErrWrongType, "WithName")
}

func TestNestedRecordsAreMatchedByTheirFields(t *testing.T) {
	c := newRegistry(t)
	frame := register(t, c, "trip-value", `{"type":"record","name":"Trip","namespace":"x","fields":[
		{"name":"to","type":["null",{"type":"record","name":"PostalAddress","fields":[{"name":"zip","type":"int"},{"name":"city","type":"string"}]}]}]}`)
	type place struct {
		City string `avro:"city"`
	}
	type Trip struct {
		To *place `avro:"to"`
	}
	wantDecoded(t, newDecoder[Trip](t, c), append(frame.Append(nil), "\x02\x02\x08Oslo"...), Trip{&place{"Oslo"}})
}

type (
	Street struct{ Name string }
	Road   struct{ Name string }
	Avenue struct{ Name string }
)

func (Avenue) AvroName() string { return "Street" }

func TestRefusalSaysHowToRenameANestedType(t *testing.T) {
	c, name := newRegistry(t), client.WithName("Address")
	first := newSerde[Page[*Street]](t, c, "address-value", name)
	_, err := client.NewSerde[Page[*Road]](t.Context(), c, "address-value", name)
	if wantError(t, err, nil, "Street", "AvroName"); client.Code(err) != api.IncompatibleSchema {
		t.Errorf("got the code %d", client.Code(err))
	}
	if renamed := newSerde[Page[*Avenue]](t, c, "address-value", name); renamed.ID() != first.ID() {
		t.Errorf("got the ID %d, want %d", renamed.ID(), first.ID())
	}
}

const behaviorText = `{"type":"record","name":"Behavior","namespace":"shop","fields":[
	{"name":"userId","type":"int"},{"name":"tags","type":{"type":"array","items":"string"},"default":["new"]},
	{"name":"category","type":"string"},{"name":"score","type":"double"}]}`

func TestSchemaFromTextLatestOrID(t *testing.T) {
	c := newRegistry(t)
	frame := register(t, c, "behavior-value", behaviorText)
	for name, option := range map[string]client.SerdeOption{
		"text": client.WithSchema(behaviorText), "latest": client.WithLatest(), "ID": client.WithID(frame.ID),
	} {
		t.Run(name, func(t *testing.T) {
			s := newSerde[Behavior](t, c, "behavior-value", option)
			record := encode(t, s, books)
			if s.ID() != frame.ID || !bytes.Contains(record, []byte("new")) {
				t.Errorf("got ID %d and %q, want ID %d and the default of tags", s.ID(), record, frame.ID)
			}
			wantDecoded(t, s.Decoder, record, books)
			_, err := s.Append(nil, &Behavior{UserID: 1 << 32})
			wantError(t, err, client.ErrMalformed, "Behavior.UserID")

			_, err = client.NewSerde[BehaviorV2](t.Context(), c, "behavior-value", option)
			wantError(t, err, nil, "BehaviorV2.Channel")
		})
	}
}

func TestRequireRegistered(t *testing.T) {
	c := newRegistry(t)
	_, err := client.NewSerde[Behavior](t.Context(), c, "behavior-value", client.RequireRegistered())
	wantError(t, err, client.ErrNotRegistered, "behavior-value")
	id := newSerde[Behavior](t, c, "behavior-value").ID()
	if got := newSerde[Behavior](t, c, "behavior-value", client.RequireRegistered()).ID(); got != id {
		t.Errorf("got ID %d, want %d", got, id)
	}
	_, err = client.NewSerde[BehaviorV2](t.Context(), c, "behavior-value", client.RequireRegistered())
	wantError(t, err, client.ErrNotRegistered)
}

func TestStrategies(t *testing.T) {
	c := newRegistry(t)
	for want, strategy := range map[string]client.Strategy{
		"clicks-value": client.TopicValue, "clicks-key": client.TopicKey,
		"a.Behavior": client.RecordName, "clicks-a.Behavior": client.TopicRecordName,
	} {
		options := []client.SerdeOption{client.WithStrategy(strategy), client.WithName("a.Behavior")}
		newSerde[Behavior](t, c, "clicks", options...)
		if got := newSerde[Behavior](t, c, "clicks", append(options, client.WithLatest())...).Subject(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestEachContextHasItsOwnIDs(t *testing.T) {
	registry := registrytest.New(t)
	c := connect(t, registry.URL)
	text := encode(t, newSerde[string](t, c, "note-value"), "hi")
	record := encode(t, newSerde[Behavior](t, c, ":.dev:behavior-value"), books)

	consumer := connect(t, registry.URL)
	wantDecoded(t, newDecoder[string](t, consumer), text, "hi")
	wantDecoded(t, newDecoder[Behavior](t, consumer, client.InContext("dev")), record, books)
}

func TestReferences(t *testing.T) {
	registry := registrytest.New(t)
	c := connect(t, registry.URL)
	register(t, c, ":.dev:a/behavior", behaviorText)
	type Visit struct {
		Last Behavior `avro:"last"`
	}
	option := client.WithSchema(`{"type":"record","name":"Visit","fields":[{"name":"last","type":"shop.Behavior"}]}`,
		api.Reference{Name: "shop.Behavior", Subject: "a/behavior", Version: 1})
	record := encode(t, newSerde[Visit](t, c, "visit-value", option, client.InContext("dev")), Visit{books})
	wantDecoded(t, newDecoder[Visit](t, connect(t, registry.URL), client.InContext("dev")), record, Visit{books})
}

func TestGUIDInAHeader(t *testing.T) {
	registry := registrytest.New(t)
	s := newSerde[Behavior](t, connect(t, registry.URL), "behavior-value")
	payload, err := s.AppendPayload(nil, &books)
	if header := s.Header(); err != nil || len(header) != 17 || header[0] != 1 {
		t.Fatalf("got the header %x, %v", header, err)
	}
	d := newDecoder[Behavior](t, connect(t, registry.URL))
	var got Behavior
	if err := d.DecodeWithHeader(t.Context(), s.Header(), payload, &got); err != nil || got != books {
		t.Fatalf("got %+v, %v", got, err)
	}
	wantError(t, d.DecodeWithHeader(t.Context(), s.Header(), nil, &got), client.ErrTombstone)
}

var pageOfStreet = client.WithSchema(`{"type":"record","name":"Page","fields":[{"name":"First","type":"Street"}]}`,
	api.Reference{Name: "Street", Subject: "street", Version: 1})

func TestGUIDsReferencesAreThoseOfItsContext(t *testing.T) {
	registry := registrytest.New(t)
	c := connect(t, registry.URL)
	// Both contexts hold the same text and references, and so the same GUID, but the references differ in meaning.
	register(t, c, ":.a:street", `{"type":"record","name":"Street","fields":[{"name":"Name","type":"string"}]}`)
	register(t, c, ":.b:street", `{"type":"record","name":"Street","fields":[{"name":"Zip","type":"int","default":1},{"name":"Name","type":"string"}]}`)
	a, b := newSerde[Page[Street]](t, c, ":.a:page", pageOfStreet), newSerde[Page[Street]](t, c, ":.b:page", pageOfStreet)
	if !bytes.Equal(a.Header(), b.Header()) {
		t.Fatalf("the GUIDs differ: %x and %x", a.Header(), b.Header())
	}
	consumer := connect(t, registry.URL)
	for context, payload := range map[string]string{"a": "\x08High", "b": "\x02\x08High"} {
		d := newDecoder[Page[Street]](t, consumer, client.InContext(context), client.WithName("Page"))
		wantDecoded(t, d, append(a.Header(), payload...), Page[Street]{Street{"High"}})
	}
	outside := newDecoder[Page[Street]](t, consumer, client.WithName("Page"))
	wantError(t, decodeError(t, outside, append(a.Header(), "\x08High"...)), client.ErrUnavailable, ":.a:", ":.b:", "InContext")
}

func TestGUIDOfAnotherContextBringsItsReferences(t *testing.T) {
	registry := registrytest.New(t)
	c := connect(t, registry.URL)
	register(t, c, "street", `{"type":"record","name":"Street","fields":[{"name":"Name","type":"long"}]}`)
	register(t, c, ":.dev:street", `{"type":"record","name":"Street","fields":[{"name":"Name","type":"string"}]}`)
	s := newSerde[Page[Street]](t, c, ":.dev:page", pageOfStreet)
	d := newDecoder[Page[Street]](t, connect(t, registry.URL), client.WithName("Page"))
	wantDecoded(t, d, append(s.Header(), "\x08High"...), Page[Street]{Street{"High"}})
}

func TestTopLevelBytesHaveNoLength(t *testing.T) {
	c := newRegistry(t)
	s := newSerde[[]byte](t, c, "blob-value")
	record := encode(t, s, []byte("raw"))
	if string(record[5:]) != "raw" {
		t.Errorf("got %q", record)
	}
	wantDecoded(t, s.Decoder, record, []byte("raw"))
	wantDecoded(t, newDecoder[string](t, c), record, "raw")

	migrated, err := s.Migrate(t.Context(), nil, encode(t, newSerde[string](t, c, "text-value"), "raw"))
	if err != nil || !bytes.Equal(migrated, record) {
		t.Errorf("migrated to %q, %v", migrated, err)
	}
	if payload, _ := s.AppendPayload(nil, new([]byte)); payload == nil {
		t.Error("an empty payload became a tombstone")
	}
}

func TestMigrate(t *testing.T) {
	c := newRegistry(t)
	old := encode(t, newSerde[Behavior](t, c, "behavior-value"), books)
	s := newSerde[BehaviorV2](t, c, "behavior-value")
	want := encode(t, s, BehaviorV2{Channel: "web", UserID: 1, Rating: 0.5})
	for _, record := range [][]byte{old, want} {
		if got, err := s.Migrate(t.Context(), nil, record); err != nil || !bytes.Equal(got, want) {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
		_, err := s.Migrate(t.Context(), nil, record[:len(record)-1])
		wantError(t, err, client.ErrTruncated)
	}
}

func TestUpgrade(t *testing.T) {
	c := newRegistry(t)
	oldSerde := newSerde[Behavior](t, c, "old-value")
	type BehaviorV1 Behavior
	errNegative := errors.New("negative score")
	s := newSerde[NarrowBehavior](t, c, "new-value", client.WithUpgrade(func(old *BehaviorV1) (*NarrowBehavior, error) {
		if old.Score < 0 {
			return nil, errNegative
		}
		return &NarrowBehavior{UserID: old.UserID, Score: float32(old.Score) * 100}, nil
	}))
	want := NarrowBehavior{UserID: 1, Score: 50}
	wantDecoded(t, s.Decoder, encode(t, oldSerde, books), want)
	wantDecoded(t, s.Decoder, encode(t, s, want), want)
	wantError(t, decodeError(t, s.Decoder, encode(t, oldSerde, Behavior{Score: -1})), errNegative)
	if got, err := s.Migrate(t.Context(), nil, encode(t, oldSerde, books)); err != nil || !bytes.Equal(got, encode(t, s, want)) {
		t.Errorf("migrated to %q, %v", got, err)
	}

	_, err := client.NewDecoder[BehaviorV2](c, client.WithUpgrade(func(*BehaviorV1) (*NarrowBehavior, error) { return &want, nil }))
	wantError(t, err, nil, "does not return")
}
