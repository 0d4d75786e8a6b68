package transfer

import (
	"bufio"
	"cmp"
	"io"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	"unique"

	"github.com/go-json-experiment/json"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/cmd/registryd/internal/fileio"
	"github.com/registryd/registryd/internal/subject"
)

// spool keeps versions on disk in the order they arrive, to write them as an export later.
type spool struct {
	file fileio.Scratch

	mu       sync.Mutex
	size     int64
	versions map[key]spooled
	highest  map[string]int
}

type spooled struct {
	offset, size int64
	id           int
	targets      []key
}

func newSpool() (*spool, error) {
	file, err := fileio.NewScratch()
	return &spool{file: file, versions: map[key]spooled{}, highest: map[string]int{}}, err
}

func (s *spool) close() { s.file.Close() }

// add is safe for concurrent use.
func (s *spool) add(v api.Version) error {
	line, err := encodeLine(api.ExportLine{Version: &api.StoredVersion{Version: v}})
	if err != nil {
		return err
	}
	context := subject.Context(v.Subject)
	var targets []key
	for _, ref := range v.References {
		targets = append(targets, versionKey(subject.In(context, ref.Subject), ref.Version))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.versions[versionKey(v.Subject, v.Version)] = spooled{s.size, int64(len(line)), v.ID, targets}
	s.size += int64(len(line))
	s.highest[context] = max(s.highest[context], v.ID)
	_, err = s.file.Write(line)
	return err
}

func (s *spool) highestID(context string) int { return s.highest[context] }

func (s *spool) keys() []key {
	return slices.SortedFunc(maps.Keys(s.versions), func(a, b key) int {
		return cmp.Or(strings.Compare(a.name.Value(), b.name.Value()), a.number-b.number)
	})
}

func (s *spool) line(v spooled) ([]byte, error) {
	line := make([]byte, v.size)
	_, err := s.file.ReadAt(line, v.offset)
	return line, err
}

func (s *spool) version(k key) (api.Version, error) {
	text, err := s.line(s.versions[k])
	if err != nil {
		return api.Version{}, err
	}
	var line api.ExportLine
	if err := json.Unmarshal(text, &line); err != nil {
		return api.Version{}, err
	}
	return line.Version.Version, nil
}

// unifyMetadata gives the versions that share an ID the metadata and rules of the one with
// the highest number, whose rules are the likeliest to be in force. It returns those that changed.
func (s *spool) unifyMetadata() (changed []key, err error) {
	keys := s.keys()
	slices.SortStableFunc(keys, func(a, b key) int { return b.number - a.number })
	highest := map[key]key{}
	for _, k := range keys {
		id := key{unique.Make(subject.Context(k.name.Value())), s.versions[k].id}
		if _, shared := highest[id]; !shared {
			highest[id] = k
			continue
		}
		model, modelErr := s.version(highest[id])
		v, err := s.version(k)
		if err := cmp.Or(modelErr, err); err != nil {
			return nil, err
		}
		if reflect.DeepEqual(v.Metadata, model.Metadata) && reflect.DeepEqual(v.RuleSet, model.RuleSet) {
			continue
		}
		v.Metadata, v.RuleSet, changed = model.Metadata, model.RuleSet, append(changed, k)
		if err := s.add(v); err != nil {
			return nil, err
		}
	}
	return changed, nil
}

// export writes the marks, then each version after those that it refers to, then the settings. It empties the spool.
func (s *spool) export(w io.Writer, marks []api.ContextMark, settings []api.Setting) error {
	settings = slices.DeleteFunc(settings, func(s api.Setting) bool { return s.Config == nil && s.Mode == "" })
	before := []api.ExportLine{{Header: &api.ExportHeader{Format: api.ExportFormat}}}
	for i := range marks {
		before = append(before, api.ExportLine{Context: &marks[i]})
	}
	var after []api.ExportLine
	for i := range settings {
		after = append(after, api.ExportLine{Setting: &settings[i]})
	}
	after = append(after, api.ExportLine{End: &api.ExportEnd{Lines: len(marks) + len(s.versions) + len(settings)}})

	out := bufio.NewWriterSize(w, 256<<10)
	if err := writeLines(out, before); err != nil {
		return err
	}
	for _, k := range s.keys() {
		if err := s.writeVersion(out, k); err != nil {
			return err
		}
	}
	if err := writeLines(out, after); err != nil {
		return err
	}
	return out.Flush()
}

func (s *spool) writeVersion(out *bufio.Writer, k key) error {
	v, unwritten := s.versions[k]
	if !unwritten {
		return nil
	}
	delete(s.versions, k)
	for _, target := range v.targets {
		if err := s.writeVersion(out, target); err != nil {
			return err
		}
	}
	line, err := s.line(v)
	if err == nil {
		_, err = out.Write(line)
	}
	return err
}

func writeLines(w io.Writer, lines []api.ExportLine) error {
	for _, line := range lines {
		text, err := encodeLine(line)
		if err != nil {
			return err
		}
		if _, err := w.Write(text); err != nil {
			return err
		}
	}
	return nil
}

func encodeLine(line api.ExportLine) ([]byte, error) {
	text, err := json.Marshal(&line, json.Deterministic(true))
	return append(text, '\n'), err
}
