package confluent

import (
	"net/http/httptest"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/confluentinc/confluent-kafka-go/v2/schemaregistry"
	"github.com/twmb/franz-go/pkg/sr"
	"google.golang.org/protobuf/proto"

	"github.com/registryd/registryd/client"
	"github.com/registryd/registryd/internal/access"
	"github.com/registryd/registryd/registrytest"
	"github.com/registryd/registryd/server"
	"github.com/registryd/registryd/storage"
)

const (
	topic   = "events"
	subject = topic + "-value"
)

// registry hands out clients with empty caches, so that a reader learns everything from the server.
type registry struct {
	t   *testing.T
	url string
	// token is empty for a registry that needs none.
	token string
}

func open(t *testing.T) registry {
	t.Helper()
	t.Parallel()
	return registry{t: t, url: registrytest.New(t).URL}
}

// openGuarded returns one registry as a producer's token and a consumer's see it.
func openGuarded(t *testing.T) (writer, reader registry) {
	t.Helper()
	t.Parallel()
	tokens := filepath.Join(t.TempDir(), "tokens")
	write := try(access.AddToken(tokens, "producer", access.Rights{Write: []string{topic}})).ok(t)
	read := try(access.AddToken(tokens, "consumer", access.Rights{Read: []string{topic}})).ok(t)
	handler := try(server.Open(t.Context(), server.Config{Database: storage.Memory, AuthFile: tokens})).ok(t)
	listening := httptest.NewServer(handler)
	t.Cleanup(func() {
		listening.Close()
		check(t, handler.Close())
	})
	return registry{t, listening.URL, write}, registry{t, listening.URL, read}
}

func (r registry) ours() *client.Client {
	if r.token == "" {
		return try(client.New(r.url)).ok(r.t)
	}
	return try(client.New(r.url, client.WithBasicAuth("app", r.token))).ok(r.t)
}

func (r registry) confluent() schemaregistry.Client {
	config := schemaregistry.NewConfig(r.url)
	if r.token != "" {
		config = schemaregistry.NewConfigWithBasicAuthentication(r.url, "app", r.token)
	}
	c := try(schemaregistry.NewClient(config)).ok(r.t)
	r.t.Cleanup(func() { check(r.t, c.Close()) })
	return c
}

func (r registry) franz() *sr.Client {
	if r.token == "" {
		return try(sr.NewClient(sr.URLs(r.url))).ok(r.t)
	}
	return try(sr.NewClient(sr.URLs(r.url), sr.BasicAuth("app", r.token))).ok(r.t)
}

type result[T any] struct {
	value T
	err   error
}

// try takes a call's two results, which Go cannot pass on beside a *testing.T.
func try[T any](value T, err error) result[T] { return result[T]{value, err} }

func (r result[T]) ok(t *testing.T) T {
	t.Helper()
	check(t, r.err)
	return r.value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	var same bool
	if message, ok := any(got).(proto.Message); ok {
		same = proto.Equal(message, any(want).(proto.Message))
	} else {
		same = reflect.DeepEqual(got, want)
	}
	if !same {
		t.Fatalf("got %+v, want %+v", got, want)
	}
}
