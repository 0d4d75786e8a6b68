package client_test

import (
	"reflect"
	"testing"

	"github.com/registryd/registryd/client"
)

type Opened struct {
	ID int64 `avro:"id"`
}

type Closed struct {
	ID int64 `avro:"id"`
}

func newDispatcher(t *testing.T, routes ...client.Route) *client.Dispatcher {
	t.Helper()
	d, err := client.NewDispatcher(routes...)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func wantDispatched(t *testing.T, d *client.Dispatcher, record []byte, want any) {
	t.Helper()
	if got, err := d.Decode(t.Context(), record); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %#v, %v; want %#v", got, err, want)
	}
}

func TestDispatchByType(t *testing.T) {
	c := newRegistry(t)
	opened, closed := newSerde[Opened](t, c, "opened"), newSerde[Closed](t, c, "closed")
	behavior := encode(t, newSerde[Behavior](t, c, "behavior"), books)
	d := newDispatcher(t, opened, newDecoder[Closed](t, c))
	wantDispatched(t, d, encode(t, opened, Opened{1}), &Opened{1})
	wantDispatched(t, d, encode(t, closed, Closed{2}), &Closed{2})
	_, err := d.Decode(t.Context(), behavior)
	wantError(t, err, client.ErrWrongType, "Opened, Closed")

	_, err = newDispatcher(t, opened, newDecoder[NarrowBehavior](t, c)).Decode(t.Context(), behavior)
	wantError(t, err, client.ErrIncompatible)
	_, err = client.NewDispatcher(opened, newDecoder[Opened](t, c))
	wantError(t, err, nil, "two types")
}

func TestDispatchGoesByFullName(t *testing.T) {
	c := newRegistry(t)
	named := func(namespace string) client.SerdeOption {
		return client.WithSchema(`{"type":"record","name":"` + namespace + `.Opened","fields":[{"name":"id","type":"long"}]}`)
	}
	door, account := newSerde[Opened](t, c, "door", named("door")), newSerde[Closed](t, c, "account", named("account"))
	record := encode(t, account, Closed{1})
	wantDispatched(t, newDispatcher(t, newDecoder[Opened](t, c), door, account), record, &Closed{1})
	_, err := newDispatcher(t, door).Decode(t.Context(), record)
	wantError(t, err, client.ErrWrongType)
}

func TestDispatchWithinATopLevelUnion(t *testing.T) {
	c := newRegistry(t)
	frame := register(t, c, "events-value", `[
		{"type":"record","name":"Opened","fields":[{"name":"id","type":"int"}]},
		{"type":"record","name":"Closed","fields":[{"name":"id","type":"long"}]}, "string"]`)
	opened := newDecoder[Opened](t, c)
	d := newDispatcher(t, opened, newDecoder[Closed](t, c))
	wantDispatched(t, d, append(frame.Append(nil), 0, 2), &Opened{1})
	wantDispatched(t, d, append(frame.Append(nil), 2, 4), &Closed{2})
	wantError(t, decodeError(t, opened, append(frame.Append(nil), 2, 4)), client.ErrWrongType, "Closed")
	for branch, want := range map[byte]error{4: client.ErrWrongType, 6: client.ErrMalformed} {
		_, err := d.Decode(t.Context(), append(frame.Append(nil), branch, 0))
		wantError(t, err, want)
	}
}

func TestGenericDecoding(t *testing.T) {
	c := newRegistry(t)
	g := client.NewGenericDecoder(c)
	record := encode(t, newSerde[Behavior](t, c, "behavior"), books)
	for want, record := range map[string][]byte{
		`{"userId":1,"category":"books","score":0.5}`: record,
		`"raw"`: encode(t, newSerde[[]byte](t, c, "blob"), []byte("raw")),
	} {
		if got, err := g.AppendJSON(t.Context(), nil, record); err != nil || string(got) != want {
			t.Errorf("got %s, %v; want %s", got, err, want)
		}
	}
	_, err := g.AppendJSON(t.Context(), nil, record[:len(record)-1])
	wantError(t, err, client.ErrTruncated)
}
