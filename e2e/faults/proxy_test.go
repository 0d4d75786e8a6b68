//go:build unix

package faults

import (
	"bytes"
	"net"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"
)

// proxy is the network between a node and its database.
type proxy struct {
	// URL reaches the database through the proxy.
	URL string

	mutex sync.Mutex
	links []*link
	state state
	trap  atomic.Pointer[trap]
}

// state is what becomes of new connections.
type state int

const (
	passing state = iota
	refusing
	swallowing
)

// link is one connection. A silent one stays open at both ends, and carries nothing.
type link struct {
	node, database net.Conn
	silent         atomic.Bool
	// cutAtReply closes the link instead of passing on the database's next words.
	cutAtReply atomic.Bool
}

// trap takes over the first message to the database that holds its marker.
type trap struct {
	marker string
	spring func(l *link, message []byte)
	sprung chan struct{}
}

func newProxy(t *testing.T, database string) *proxy {
	target, err := url.Parse(database)
	if err != nil {
		t.Fatal(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	p, addr := &proxy{}, target.Host
	target.Host, target.RawQuery = listener.Addr().String(), "sslmode=disable"
	p.URL = target.String()
	t.Cleanup(func() {
		_ = listener.Close()
		p.refuse()
	})
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			p.open(conn, addr)
		}
	}()
	return p
}

func (p *proxy) open(node net.Conn, addr string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.state == refusing {
		_ = node.Close()
		return
	}
	database, err := net.Dial("tcp", addr)
	if err != nil {
		_ = node.Close()
		return
	}
	l := &link{node: node, database: database}
	l.silent.Store(p.state == swallowing)
	p.links = append(p.links, l)
	go l.carry(node, func(message []byte) {
		if t := p.trap.Load(); t != nil && bytes.Contains(message, []byte(t.marker)) && p.trap.CompareAndSwap(t, nil) {
			t.spring(l, message)
			close(t.sprung)
			return
		}
		l.forward(message)
	})
	go l.carry(database, func(message []byte) {
		if l.cutAtReply.Load() {
			l.cut()
		}
		_, _ = node.Write(message)
	})
}

func (l *link) carry(from net.Conn, deliver func([]byte)) {
	buffer := make([]byte, 64<<10)
	for {
		n, err := from.Read(buffer)
		switch {
		case l.silent.Load():
			return
		case err != nil:
			l.cut()
			return
		}
		deliver(buffer[:n])
	}
}

func (l *link) forward(message []byte) { _, _ = l.database.Write(message) }

func (l *link) cut() {
	_ = l.node.Close()
	_ = l.database.Close()
}

func (p *proxy) become(s state, each func(*link)) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.state = s
	for _, l := range p.links {
		each(l)
	}
}

// reset closes the open connections, and refuse new ones too.
func (p *proxy) reset()  { p.become(passing, (*link).cut) }
func (p *proxy) refuse() { p.become(refusing, (*link).cut) }

// hang silences every connection for good, as when a host vanishes.
func (p *proxy) hang() { p.become(swallowing, func(l *link) { l.silent.Store(true) }) }

// heal lets new connections through.
func (p *proxy) heal() { p.become(passing, func(*link) {}) }

// onCommit sets a trap for the commit that names a subject. The channel closes once it has sprung.
func (p *proxy) onCommit(subject string, spring func(l *link, message []byte)) <-chan struct{} {
	t := &trap{subject, spring, make(chan struct{})}
	p.trap.Store(t)
	return t.sprung
}
