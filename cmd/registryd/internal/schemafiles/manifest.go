package schemafiles

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/internal/subject"
	"github.com/registryd/registryd/schema"
)

// ManifestName is the name of the optional file that says what the schema files cannot.
const ManifestName = "registryd.yaml"

// manifest is a registryd.yaml. It covers its folder and all below.
type manifest struct {
	// Exclude holds patterns of the files and folders that are not schemas.
	Exclude []string `yaml:"exclude,omitempty"`
	// Files is keyed by the path from the manifest's folder.
	Files map[string]entry `yaml:"files,omitempty"`

	dir string
	// outer is the nearest manifest further up.
	outer *manifest
	// paths finds a file by its subject and, for a copy, its version.
	paths map[api.SubjectVersion]string
}

type entry struct {
	Subject  string   `yaml:"subject,omitempty"`
	Subjects []string `yaml:"subjects,omitempty"`
	// Version makes the file a copy of that registered version, which is never pushed.
	Version int `yaml:"version,omitempty"`
	// References replace those that the file's text implies.
	References []entryReference `yaml:"references,omitempty"`
	// Flow style quotes free text; the library cannot read back every block scalar that it writes.
	Metadata *metadata `yaml:"metadata,omitempty,flow"`
	RuleSet  *ruleSet  `yaml:"ruleSet,omitempty,flow"`

	manifest *manifest
}

type entryReference struct {
	Name    string `yaml:"name"`
	Subject string `yaml:"subject"`
	// Version pins the reference. Without it, the reference follows the subject.
	Version int `yaml:"version,omitempty"`
}

func (e entry) subjects() []string {
	var subjects []string
	for _, name := range append([]string{e.Subject}, e.Subjects...) {
		if name != "" {
			subjects = append(subjects, subject.Canonical(name))
		}
	}
	return subjects
}

func (e entry) validate() error {
	if e.Version < 0 || e.Version > 0 && len(e.subjects()) != 1 {
		return errors.New("a version must be positive and needs exactly one subject")
	}
	for _, r := range e.References {
		if r.Name == "" || r.Subject == "" || r.Version < 0 {
			return errors.New("a reference needs a name, a subject, and a positive version or none")
		}
	}
	return nil
}

// manifestFor returns the nearest manifest in or above dir, or nil. The search ends at the top of a repository.
func (l *loader) manifestFor(dir string) (*manifest, error) {
	if m, known := l.manifests[dir]; known {
		return m, nil
	}
	var outer *manifest
	if !isTop(dir) {
		var err error
		if outer, err = l.manifestFor(filepath.Dir(dir)); err != nil {
			return nil, err
		}
	}
	m, err := readManifest(dir)
	switch {
	case err != nil:
		return nil, problemIn(l.show(filepath.Join(dir, ManifestName)), err)
	case m == nil:
		m = outer
	default:
		m.outer = outer
	}
	l.manifests[dir] = m
	return m, nil
}

func isTop(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, ".git"))
	return err == nil || filepath.Dir(dir) == dir
}

// readManifest returns nil if dir has no manifest.
func readManifest(dir string) (*manifest, error) {
	text, err := readText(filepath.Join(dir, ManifestName))
	if errors.Is(err, fs.ErrNotExist) {
		if isFile(filepath.Join(dir, "registryd.yml")) {
			return nil, errors.New("rename registryd.yml to this name")
		}
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	m := manifest{dir: dir}
	if err := m.decode(text); err != nil {
		return nil, placeYAMLError(text, err)
	}
	return &m, m.index()
}

func (m *manifest) decode(text string) error {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(m); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	var more *manifest
	if err := decoder.Decode(&more); more != nil || err != nil && !errors.Is(err, io.EOF) {
		return errors.New("the file has a second YAML document: remove the line --- between them")
	}
	return nil
}

var (
	// yamlError takes the first error apart. The library leaves the number out for line 1.
	yamlError = regexp.MustCompile(`^yaml: (?:unmarshal errors:\s+)?(?:line (\d+): )?(.*)`)
	goType    = regexp.MustCompile(` (in type|into) \S+$`)
)

// placeYAMLError quotes the line at fault, which also shows what is invisible in it.
func placeYAMLError(text string, err error) error {
	match := yamlError.FindStringSubmatch(err.Error())
	if match == nil {
		return err
	}
	if at := strings.Index(text, ":\u00a0"); at >= 0 {
		return schema.ErrorAt(text, at+1, "YAML needs a plain space after a colon, and this is a no-break space")
	}
	lines := strings.Split(text, "\n")
	line, _ := strconv.Atoi(match[1])
	line = min(max(line, 1), len(lines))
	message := fmt.Sprintf("%s, near %.80q", goType.ReplaceAllString(match[2], " here"), strings.Trim(lines[line-1], " "))
	return &schema.Error{Line: line, Column: 1, Message: message}
}

// index checks the manifest and rekeys its files by absolute path.
func (m *manifest) index() error {
	for _, pattern := range m.Exclude {
		if _, err := path.Match(pattern, ""); err != nil {
			return fmt.Errorf("exclude: %q: %w", pattern, err)
		}
	}
	files := make(map[string]entry, len(m.Files))
	m.paths = map[api.SubjectVersion]string{}
	for _, name := range slices.Sorted(maps.Keys(m.Files)) {
		e, path := m.Files[name], filepath.Join(m.dir, name)
		if !filepath.IsLocal(name) || !isFile(path) {
			return fmt.Errorf("files: there is no file %q in this folder", name)
		}
		if err := e.validate(); err != nil {
			return fmt.Errorf("files: %s: %w", name, err)
		}
		e.manifest = m
		files[path] = e
		for _, subject := range e.subjects() {
			m.paths[api.SubjectVersion{Subject: subject, Version: e.Version}] = path
		}
	}
	m.Files = files
	return nil
}

func (m *manifest) entryOf(path string) entry {
	for ; m != nil; m = m.outer {
		if e, listed := m.Files[path]; listed {
			return e
		}
	}
	return entry{}
}

// excludes reports whether a pattern matches the last element of target, or its path from the manifest.
func (m *manifest) excludes(target string) bool {
	for ; m != nil; m = m.outer {
		relative, _ := filepath.Rel(m.dir, target)
		for _, pattern := range m.Exclude {
			byPath, _ := path.Match(path.Clean(pattern), filepath.ToSlash(relative))
			byName, _ := path.Match(path.Clean(pattern), filepath.Base(target))
			if byPath || byName {
				return true
			}
		}
	}
	return false
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}
