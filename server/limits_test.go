package server

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/registryd/registryd/storage"
)

// listen serves the node on a loopback port until the test ends.
func (n *node) listen() (address string) {
	n.t.Helper()
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		n.t.Fatal(err)
	}
	ctx, stop := context.WithCancel(context.Background())
	var served sync.WaitGroup
	served.Go(func() {
		if err := n.server.serve(ctx, listener); err != nil {
			n.t.Error(err)
		}
	})
	n.t.Cleanup(func() {
		stop()
		served.Wait()
	})
	return listener.Addr().String()
}

// begin opens a connection and sends all of text before it reads anything, as simple clients do.
func begin(t *testing.T, address, request, text string) net.Conn {
	t.Helper()
	conn, err := net.Dial("tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	_ = conn.SetDeadline(time.Now().Add(20 * time.Second))
	if _, err := io.WriteString(conn, request+" HTTP/1.1\r\nHost: localhost\r\n"+text); err != nil {
		t.Fatal(err)
	}
	return conn
}

func answerOn(t *testing.T, conn net.Conn) answer {
	t.Helper()
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return answer{t, "the request", response.StatusCode, response.Header, string(text)}
}

func sized(text string) string { return fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(text), text) }

func padded(size int) string { return body(`"int"`) + strings.Repeat(" ", size-len(body(`"int"`))) }

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("it never came true that %s", what)
		}
	}
}

const registerS = "POST /subjects/s/versions"

func TestTheBodyLimitIsExactAndItsRefusalArrives(t *testing.T) {
	t.Parallel()
	const limit = 2 * lightBody
	n := start(t, Config{Database: storage.Memory, MaxBodyBytes: limit})
	address := n.listen()
	chunked := func(text string) string {
		return fmt.Sprintf("Transfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n0\r\n\r\n", len(text), text)
	}
	for _, frame := range []func(string) string{sized, chunked} {
		for _, size := range []int{100, lightBody, lightBody + 1, limit} {
			answerOn(t, begin(t, address, registerS, frame(padded(size)))).has(`{"id":1}`)
		}
		for _, size := range []int{limit + 1, 32 << 20} {
			answerOn(t, begin(t, address, registerS, frame(padded(size)))).fails(413, "body size limit of 262144")
		}
	}
	answerOn(t, begin(t, address, registerS, "Content-Length: 99999999999\r\n\r\n")).fails(413)
	answerOn(t, begin(t, address, registerS, "Content-Length: 999999\r\nExpect: 100-continue\r\n\r\n")).fails(413)
	eventually(t, "all is given back", func() bool { return n.server.heavy.bytes.Load() == 0 && n.server.heavy.underWay.Load() == 0 })
}

func TestAClientThatStopsSendingIsCutOff(t *testing.T) {
	t.Parallel()
	address := start(t, Config{Database: storage.Memory, ClientTimeout: 200 * time.Millisecond}).listen()
	answerOn(t, begin(t, address, registerS, "Content-Length: 10\r\n\r\n{")).fails(408, "slow clients of 200ms")
	if _, err := io.ReadAll(begin(t, address, "GET /subjects", "Unfinished: ")); err != nil {
		t.Errorf("the connection stayed open: %v", err)
	}
}

func TestAReplyMayTakeLongButNotStall(t *testing.T) {
	t.Parallel()
	const timeout, size = 400 * time.Millisecond, 48 << 20
	n, ended := start(t, Config{Database: storage.Memory, ClientTimeout: timeout}), make(chan error, 2)
	n.server.echo.GET("/long", func(c echo.Context) error {
		_, err := c.Response().Write(make([]byte, size))
		if err == nil {
			err = c.Request().Context().Err()
		}
		ended <- err
		return err
	})
	address := n.listen()
	slow := begin(t, address, "GET /long", "\r\n")
	for range 24 {
		time.Sleep(timeout / 8)
		if _, err := io.CopyN(io.Discard, slow, size/24); err != nil {
			t.Fatal(err)
		}
	}
	if err := <-ended; err != nil {
		t.Errorf("a reader that kept reading was cut off: %v", err)
	}
	begin(t, address, "GET /long", "\r\n")
	if err := <-ended; err == nil {
		t.Error("a reply that nobody reads was sent")
	}
}

func TestHeavyRequestsTakeTurnsWhileLightOnesPass(t *testing.T) {
	t.Parallel()
	const size = 1 << 20
	n := start(t, Config{Database: storage.Memory, MaxBodyBytes: size, MaxHeavyRequests: 1, MaxHeavyBytes: 2 * size})
	entered, proceed := make(chan struct{}, 2), make(chan struct{})
	n.server.echo.POST("/held", func(c echo.Context) error {
		entered <- struct{}{}
		<-proceed
		return c.NoContent(http.StatusOK)
	})
	address := n.listen()
	begin(t, address, registerS, fmt.Sprintf("Content-Length: %d\r\n\r\n", size)) // announced bytes hold nothing
	first, second := begin(t, address, "POST /held", sized(padded(size))), begin(t, address, "POST /held", sized(padded(size)))
	eventually(t, "both have arrived", func() bool { return n.server.heavy.bytes.Load() == 2*size && len(entered) > 0 })

	if refused := n.do(registerS, padded(size)).fails(429, "--max-heavy-bytes"); refused.header.Get("Retry-After") == "" {
		t.Error("the refusal does not say when to try again")
	}
	var light sync.WaitGroup
	for i := range 100 {
		light.Go(func() {
			if status, reply := n.raw(fmt.Sprintf("POST /subjects/s%d/versions", i), padded(lightBody)); status != http.StatusOK {
				t.Errorf("a light request got %d %s", status, reply)
			}
		})
	}
	light.Wait()
	if len(entered) != 1 {
		t.Errorf("%d heavy requests are under way", len(entered))
	}
	close(proceed)
	answerOn(t, first).ok()
	answerOn(t, second).ok()
	eventually(t, "all is given back", func() bool { return n.server.heavy.bytes.Load() == 0 })
	n.do(registerS, padded(size)).ok()
}

func TestABodyOfCountlessValuesIsRefusedBeforeItIsDecoded(t *testing.T) {
	n := start(t, Config{Database: storage.Memory})
	const limit = DefaultMaxBodyBytes / bytesPerValue
	// The object, its schema and the list are three values.
	with := func(items int) string { return body(`"int"`, `"unknown":[{}`+strings.Repeat(",{}", items-1)+"]") }
	n.do(registerS, with(limit-3)).ok()
	n.do(registerS, with(limit-2)).fails(413, "524288 JSON values")
}
