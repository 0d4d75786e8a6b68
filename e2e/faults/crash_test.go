//go:build unix

package faults

import (
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/registryd/registryd/internal/bintest"
	"github.com/registryd/registryd/internal/pgtest"
)

// producers register new schemas on every node, and remember each ID that was acknowledged.
type producers struct {
	t       *testing.T
	stopped atomic.Bool
	workers sync.WaitGroup

	mutex        sync.Mutex
	acknowledged map[int]string
	byNode       map[string]int
	failed       int
}

func produce(t *testing.T, nodes ...node) *producers {
	const perNode, most = 4, 5000
	p := &producers{t: t, acknowledged: map[int]string{}, byNode: map[string]int{}}
	t.Cleanup(p.stop)
	for worker := range perNode * len(nodes) {
		n := nodes[worker%len(nodes)]
		p.workers.Go(func() {
			for i := 0; i < most && !p.stopped.Load(); i++ {
				name := fmt.Sprintf("K%d_%d", worker, i)
				if !p.record(n, name, n.register(name)) {
					time.Sleep(20 * time.Millisecond)
				}
			}
		})
	}
	return p
}

func (p *producers) record(n node, name string, r reply) bool {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if r.status != http.StatusOK {
		if p.failed++; r.status != 0 && r.status != http.StatusServiceUnavailable {
			p.t.Errorf("%s: status %d: %s", r.request, r.status, r.body)
		}
		return false
	}
	id := r.version().ID
	if other, taken := p.acknowledged[id]; taken {
		p.t.Errorf("ID %d was given to both %s and %s", id, other, name)
	}
	p.acknowledged[id] = name
	p.byNode[n.URL]++
	return true
}

// awaitProgress waits until each of the nodes has acknowledged more writes.
func (p *producers) awaitProgress(nodes ...node) {
	p.t.Helper()
	count := func(n node) int {
		p.mutex.Lock()
		defer p.mutex.Unlock()
		return p.byNode[n.URL]
	}
	for _, n := range nodes {
		before := count(n)
		eventually(p.t, "writes go on", func() bool { return count(n) > before+20 })
	}
}

func (p *producers) stop() {
	p.stopped.Store(true)
	p.workers.Wait()
}

// verify stops the load, and wants every acknowledged ID on each of the nodes.
func (p *producers) verify(nodes ...node) {
	p.t.Helper()
	p.stop()
	for _, n := range nodes {
		for id, name := range p.acknowledged {
			n.names(id, name)
		}
	}
}

func TestKilledNodesLoseNothing(t *testing.T) {
	t.Parallel()
	bintest.EachDatabase(t, func(t *testing.T, database string) {
		nodes := []node{serve(t, database)}
		if isPostgres(database) {
			nodes = append(nodes, serve(t, database))
		}
		load := produce(t, nodes...)
		for i := range 6 {
			load.awaitProgress(nodes...)
			nodes[i%len(nodes)].Restart()
		}
		load.awaitProgress(nodes...)
		load.verify(nodes...)
	})
}

// With these settings the server itself would acknowledge seconds of commits that a crash loses.
func TestDatabaseCrashLosesNothing(t *testing.T) {
	t.Parallel()
	cluster := pgtest.Start(t, "synchronous_commit=off", "wal_writer_delay=10s", "fsync=off")
	nodes := []node{serve(t, cluster.URL), serve(t, cluster.URL)}
	load := produce(t, nodes...)
	for _, end := range []func(){cluster.Crash, cluster.Stop} {
		load.awaitProgress(nodes...)
		end()
		cluster.Start()
	}
	load.awaitProgress(nodes...)
	load.verify(append(nodes, serve(t, cluster.URL))...)
}

// There are fewer server connections than writers, and the nodes migrate through them too.
func TestPgBouncerInTransactionMode(t *testing.T) {
	t.Parallel()
	pooled := pgtest.Bouncer(t, pgtest.URL(t), 2)
	nodes := startTogether(t, pooled, 3)
	load := produce(t, nodes...)
	load.awaitProgress(nodes...)
	load.awaitProgress(nodes...)
	load.verify(nodes[0], serve(t, pooled))
	if load.failed > 0 {
		t.Errorf("%d registrations failed:\n%s", load.failed, nodes[0].Log())
	}
}
