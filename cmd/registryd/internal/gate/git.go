package gate

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/registryd/registryd/cmd/registryd/internal/schemafiles"
)

// loadCommit loads the request's paths as they were at a git revision.
func loadCommit(ctx context.Context, ref string, r Request) (*schemafiles.Set, error) {
	temp, err := os.MkdirTemp("", "registryd-baseline-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(temp)
	first := r.Paths[0]
	if info, err := os.Stat(first); err != nil {
		return nil, err
	} else if !info.IsDir() {
		first = filepath.Dir(first)
	}
	top, err := git{ctx: ctx, dir: first}.run("", "rev-parse", "--show-toplevel")
	if err != nil {
		return nil, fmt.Errorf("--against git:%s needs the files to be in a git repository: %w", ref, err)
	}
	old := checkout{top: strings.TrimSuffix(top, "\n"), dir: temp}
	if err := old.extract(ctx, ref); err != nil {
		return nil, err
	}
	options := schemafiles.Options{Subject: r.Subject, Show: func(path string) string {
		return ref + ":" + filepath.ToSlash(strings.TrimPrefix(path, temp+string(filepath.Separator)))
	}}
	paths, err := old.existing(r.Paths...)
	if err != nil {
		return nil, err
	}
	if r.Root != "" {
		roots, err := old.existing(r.Root)
		if err != nil {
			return nil, err
		}
		options.Root = strings.Join(roots, "")
	}
	return schemafiles.Load(ctx, paths, options)
}

// checkout is a copy in dir of the schema files of the repository at top.
type checkout struct{ top, dir string }

// extract fills the checkout. It uses an index of its own, so the repository is left as it is.
func (c checkout) extract(ctx context.Context, ref string) error {
	// The folder's name also tells the search for manifests where the repository ends.
	private := filepath.Join(c.dir, ".git")
	if err := os.Mkdir(private, 0o700); err != nil {
		return err
	}
	g := git{ctx: ctx, dir: c.top, env: []string{"GIT_INDEX_FILE=" + filepath.Join(private, "index")}}
	tree, err := g.run("", "rev-parse", "--verify", "--end-of-options", ref+"^{tree}")
	if err != nil {
		return fmt.Errorf("git does not know the revision %q (a shallow clone in CI needs `git fetch` first): %w", ref, err)
	}
	if _, err := g.run("", "read-tree", strings.TrimSpace(tree)); err != nil {
		return err
	}
	listing, err := g.run("", "ls-files", "--stage", "-z")
	if err != nil {
		return err
	}
	var wanted strings.Builder
	for line := range strings.SplitSeq(listing, "\x00") {
		const symlinkMode = "120000"
		_, name, _ := strings.Cut(line, "\t")
		if schemafiles.TypeOf(name) != "" || path.Base(name) == schemafiles.ManifestName || strings.HasPrefix(line, symlinkMode) {
			wanted.WriteString(name + "\x00")
		}
	}
	_, err = g.run(wanted.String(), "checkout-index", "--prefix="+c.dir+"/", "-z", "--stdin")
	return err
}

// existing maps paths in the repository to the checkout, and leaves out those that did not exist yet.
func (c checkout) existing(paths ...string) ([]string, error) {
	var found []string
	for _, given := range paths {
		path, err := filepath.Abs(given)
		if err != nil {
			return nil, err
		}
		// Git names the top with links resolved. A link to a file keeps its own name, which is its subject.
		dir, name := path, ""
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			dir, name = filepath.Split(path)
		}
		if dir, err = filepath.EvalSymlinks(dir); err != nil {
			return nil, err
		}
		inside, err := filepath.Rel(c.top, filepath.Join(dir, name))
		if err != nil || !filepath.IsLocal(inside) {
			return nil, fmt.Errorf("%s is outside the git repository at %s", given, c.top)
		}
		if _, err := os.Stat(filepath.Join(c.dir, inside)); err == nil {
			found = append(found, filepath.Join(c.dir, inside))
		}
	}
	return found, nil
}

type git struct {
	ctx context.Context
	dir string
	env []string
}

func (g git) run(stdin string, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(g.ctx, "git", args...)
	cmd.Dir, cmd.Stdin, cmd.Stderr = g.dir, strings.NewReader(stdin), &stderr
	// In a hook these are set, and would make git take the folder that it runs in for the repository's top.
	inherited := slices.DeleteFunc(cmd.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "GIT_DIR=") || strings.HasPrefix(v, "GIT_WORK_TREE=")
	})
	cmd.Env = append(inherited, g.env...)
	output, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %s", args[0], cmp.Or(strings.TrimSpace(stderr.String()), err.Error()))
	}
	return string(output), nil
}
