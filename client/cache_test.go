package client_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/client"
)

const stringSchema = `{"schema":"\"string\""}`

func TestColdClientFetchesOnce(t *testing.T) {
	node := newStub(t, func(w http.ResponseWriter, _ *http.Request) {
		time.Sleep(20 * time.Millisecond)
		fmt.Fprint(w, stringSchema)
	})
	c := connect(t, node.URL)
	decoders := []*client.Decoder[string]{newDecoder[string](t, c), newDecoder[string](t, c)}
	record := append(client.Frame{ID: 7}.Append(nil), 4, 'h', 'i')
	var all sync.WaitGroup
	for i := range 1000 {
		all.Go(func() {
			var got string
			if err := decoders[i%2].Decode(t.Context(), record, &got); err != nil || got != "hi" {
				t.Errorf("got %q, %v", got, err)
			}
		})
	}
	all.Wait()
	if requests, fetches := node.requests.Load(), c.Stats().Fetches; requests != 1 || fetches != 1 {
		t.Errorf("got %d requests and %d counted fetches, want 1", requests, fetches)
	}
}

func TestOneCallerGivingUpDoesNotFailTheFetch(t *testing.T) {
	arrived, release := make(chan struct{}), make(chan struct{})
	node := newStub(t, func(w http.ResponseWriter, _ *http.Request) {
		close(arrived)
		<-release
		fmt.Fprint(w, stringSchema)
	})
	c := connect(t, node.URL)
	impatient, cancel := context.WithCancel(t.Context())
	go func() { <-arrived; cancel() }()
	_, err := c.Definition(impatient, "", client.Frame{ID: 1})
	wantError(t, err, context.Canceled)

	close(release)
	if _, err := c.Definition(t.Context(), "", client.Frame{ID: 1}); err != nil || node.requests.Load() != 1 {
		t.Fatalf("got %v after %d requests", err, node.requests.Load())
	}
}

func TestMissesAreRememberedBriefly(t *testing.T) {
	for ttl, want := range map[time.Duration]int32{time.Hour: 1, 0: 5} {
		node := newStub(t, answer(404, `{"error_code":40403,"message":"Schema 9 not found"}`))
		c := connect(t, node.URL, client.WithMissTTL(ttl))
		for range 5 {
			_, err := c.Definition(t.Context(), "", client.Frame{ID: 9})
			wantError(t, err, client.ErrUnknownID, "9")
		}
		if n := node.requests.Load(); n != want {
			t.Errorf("with a TTL of %v: got %d requests, want %d", ttl, n, want)
		}
	}
}

func TestRefusedFetchIsNotTheRecordsFault(t *testing.T) {
	for code, node := range map[api.Code]http.HandlerFunc{404: http.NotFound, 401: answer(401, `{"error_code":401,"message":"expired"}`)} {
		_, err := connect(t, newStub(t, node).URL).Definition(t.Context(), "", client.Frame{ID: 9})
		if wantError(t, err, client.ErrUnavailable); errors.Is(err, client.ErrUnknownID) || client.Code(err) != code {
			t.Errorf("got %v with the code %d, want %d", err, client.Code(err), code)
		}
	}
}

func TestCacheIsBounded(t *testing.T) {
	const ids = 50
	for size, refetches := range map[int]bool{1 << 20: false, 2000: true} {
		node := newStub(t, answer(200, stringSchema))
		c := connect(t, node.URL, client.WithCacheSize(size))
		for i := range 2 * ids {
			if _, err := c.Definition(t.Context(), "", client.Frame{ID: i % ids}); err != nil {
				t.Fatal(err)
			}
		}
		if n := node.requests.Load(); (n > ids) != refetches {
			t.Errorf("a cache of %d bytes made %d requests", size, n)
		}
	}
}

func TestReferenceCycleIsRefused(t *testing.T) {
	node := newStub(t, answer(200, `{"schema":"\"A\"","references":[{"name":"A","subject":"a","version":1}]}`))
	_, err := connect(t, node.URL).Definition(t.Context(), "", client.Frame{ID: 1})
	wantError(t, err, nil, "refers to itself")
}
