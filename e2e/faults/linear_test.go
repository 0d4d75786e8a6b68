//go:build unix

package faults

import (
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/registryd/registryd/internal/pgtest"
)

// schemas is how many mutually incompatible schemas compete for a subject.
const schemas = 3

type verb int

const (
	register verb = iota
	lookUp
	readLatest
	listVersions
	softDelete
	purge
	setLevel
	readLevel
	verbs
)

type input struct {
	subject string
	verb    verb
	schema  int
	level   string
}

// output is a status and what counts of the body. Status 0 is a write that may or may not happen.
type output struct {
	status int
	value  string
}

// subjectState is the whole of a registry with one subject.
type subjectState struct {
	// live holds each schema's version, or 0.
	live [schemas]int
	// highest counts soft-deleted versions too.
	highest int
	level   string
}

func (s subjectState) numbers() string {
	return encode(slices.DeleteFunc(slices.Sorted(slices.Values(s.live[:])), func(n int) bool { return n == 0 }))
}

func described(version, schema int) string { return fmt.Sprint(version, rival(schema)) }

func rival(schema int) string { return avro("R", fmt.Sprint("f", schema)).Text }

// step is the specification: what one request answers, and what it leaves.
func (s subjectState) step(in input) (subjectState, output) {
	latest, missing := slices.Max(s.live[:]), output{status: http.StatusNotFound}
	ok := func(value string) output { return output{http.StatusOK, value} }
	switch v := in.verb; {
	case (v == register || v == lookUp) && s.live[in.schema] > 0:
		return s, ok(described(s.live[in.schema], in.schema))
	case v == register && latest > 0 && s.level != "NONE":
		return s, output{status: http.StatusConflict}
	case v == register:
		s.highest++
		s.live[in.schema] = s.highest
		return s, ok(described(s.highest, in.schema))
	case v == readLatest && latest > 0:
		return s, ok(described(latest, slices.Index(s.live[:], latest)))
	case v == listVersions && latest > 0:
		return s, ok(s.numbers())
	case v == softDelete && latest > 0:
		return subjectState{highest: s.highest, level: s.level}, ok(s.numbers())
	case v == purge && latest == 0 && s.highest > 0:
		return subjectState{}, ok("")
	case v == setLevel:
		s.level = in.level
		return s, ok("")
	case v == readLevel && s.level != "":
		return s, ok(encode(map[string]string{"compatibilityLevel": s.level}))
	default:
		return s, missing
	}
}

var model = porcupine.Model{
	Init: func() any { return subjectState{} },
	Step: func(state, in, out any) (bool, any) {
		next, want := state.(subjectState).step(in.(input))
		return out == want || out.(output).status == 0, next
	},
}

func (in input) send(n node) reply {
	path, body := "/subjects/"+in.subject, encode(avro("R", fmt.Sprint("f", in.schema)))
	switch in.verb {
	case register:
		return n.do("POST "+path+"/versions", body)
	case lookUp:
		return n.do("POST "+path, body)
	case readLatest:
		return n.do("GET " + path + "/versions/latest")
	case listVersions:
		return n.do("GET " + path + "/versions")
	case softDelete:
		return n.do("DELETE " + path)
	case purge:
		return n.do("DELETE " + path + "?permanent=true")
	case setLevel:
		return n.do("PUT /config/"+in.subject, encode(map[string]string{"compatibility": in.level}))
	default:
		return n.do("GET /config/" + in.subject)
	}
}

// recorder keeps a history for each subject, and the ID of each schema.
type recorder struct {
	began     time.Time
	mutex     sync.Mutex
	histories map[string][]porcupine.Operation
	ids       map[string]int
}

func (h *recorder) run(n node, in input) {
	op := porcupine.Operation{Input: in, Call: int64(time.Since(h.began))}
	r := in.send(n)
	op.Return = int64(time.Since(h.began))
	h.mutex.Lock()
	defer h.mutex.Unlock()
	out, unanswered := output{status: r.status}, r.status == http.StatusServiceUnavailable
	switch {
	case unanswered && slices.Contains([]verb{register, softDelete, purge, setLevel}, in.verb):
		out.status, op.Return = 0, math.MaxInt64
	case unanswered, r.stale:
		return
	case r.status == 0:
		n.t.Errorf("%s: %s", r.request, r.body)
	case r.status != http.StatusOK, in.verb == purge, in.verb == setLevel:
	case in.verb == register, in.verb == lookUp, in.verb == readLatest:
		v := r.version()
		if id, seen := h.ids[v.Text]; seen && id != v.ID {
			n.t.Errorf("%s has had IDs %d and %d", v.Text, id, v.ID)
		}
		h.ids[v.Text], out.value = v.ID, fmt.Sprint(v.Version, v.Text)
	default:
		out.value = strings.TrimSpace(r.body)
	}
	op.Output = out
	h.histories[in.subject] = append(h.histories[in.subject], op)
}

func TestHistoriesOnThreeNodesAreLinearizable(t *testing.T) {
	t.Parallel()
	const clients, requests, subjects, cuts = 9, 400, 3, 4
	network := newProxy(t, pgtest.URL(t))
	nodes := startTogether(t, network.URL, 3)
	h := &recorder{began: time.Now(), histories: map[string][]porcupine.Operation{}, ids: map[string]int{}}
	var running sync.WaitGroup
	for client := range clients {
		running.Go(func() {
			random := rand.New(rand.NewPCG(1, uint64(client)))
			for i := range requests {
				if client == 0 && i%(requests/cuts) == 1 {
					network.reset()
				}
				h.run(nodes[random.IntN(len(nodes))], input{
					subject: fmt.Sprint("s", random.IntN(subjects)), verb: verb(random.IntN(int(verbs))),
					schema: random.IntN(schemas), level: []string{"NONE", "BACKWARD"}[random.IntN(2)],
				})
			}
		})
	}
	running.Wait()

	succeeded := map[verb]bool{}
	for subject, history := range h.histories {
		if result := porcupine.CheckOperationsTimeout(model, history, patience); result != porcupine.Ok {
			t.Errorf("the history of %s, of %d operations, is %s", subject, len(history), result)
		}
		for _, op := range history {
			if op.Output.(output).status == http.StatusOK {
				succeeded[op.Input.(input).verb] = true
			}
		}
	}
	if len(succeeded) < int(verbs) {
		t.Errorf("only these kinds of request ever succeeded: %v", succeeded)
	}
}

func TestModelRefusesAStaleRead(t *testing.T) {
	write := porcupine.Operation{Input: input{verb: register}, Output: output{http.StatusOK, described(1, 0)}, Call: 1, Return: 3}
	miss := porcupine.Operation{Input: input{verb: readLatest}, Output: output{status: http.StatusNotFound}, Call: 2, Return: 5}
	if !porcupine.CheckOperations(model, []porcupine.Operation{write, miss}) {
		t.Error("a miss during the write is refused")
	}
	if miss.Call = 4; porcupine.CheckOperations(model, []porcupine.Operation{write, miss}) {
		t.Error("a miss after the write is accepted")
	}
}
