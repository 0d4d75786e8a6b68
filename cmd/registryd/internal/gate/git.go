package gate

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/registryd/registryd/cmd/registryd/internal/schemafiles"
)

// loadCommit loads the request's files as they were at a git revision, and as they are.
func loadCommit(ctx context.Context, ref string, r Request) (old, set *schemafiles.Set, err error) {
	top, err := topOf(ctx, r.Paths[0])
	if err != nil {
		return nil, nil, err
	}
	temp, err := os.MkdirTemp("", "registryd-baseline-")
	if err != nil {
		return nil, nil, err
	}
	defer os.RemoveAll(temp)
	c := checkout{top: top, dir: temp, ref: ref}
	if err := c.extract(ctx); err != nil {
		return nil, nil, err
	}
	if old, err = c.load(ctx, r, nil); err != nil {
		return nil, nil, err
	}
	if set, err = r.load(ctx, old); err != nil {
		return nil, nil, err
	}
	// A file that is newly referred to may have been there all along, with records of its own.
	if also := c.placements(set.NewTo(old)); len(also) > 0 {
		old, err = c.load(ctx, r, also)
	}
	return old, set, err
}

// topOf returns the top folder of the repository that holds a file or folder.
func topOf(ctx context.Context, path string) (string, error) {
	if info, err := os.Stat(path); err != nil {
		return "", err
	} else if !info.IsDir() {
		path = filepath.Dir(path)
	}
	top, err := git{ctx: ctx, dir: path}.run("", "rev-parse", "--show-toplevel")
	if err != nil {
		return "", fmt.Errorf("--against git:REF needs the files to be in a git repository: %w", err)
	}
	return strings.TrimSuffix(top, "\n"), nil
}

// checkout is a copy in dir of the schema files that the repository at top has at ref.
type checkout struct{ top, dir, ref string }

// load reads the request's paths in the checkout.
func (c checkout) load(ctx context.Context, r Request, also []schemafiles.Placement) (_ *schemafiles.Set, err error) {
	options := schemafiles.Options{Subject: r.Subject, Also: also, Show: func(path string) string {
		return c.ref + ":" + filepath.ToSlash(strings.TrimPrefix(path, c.dir+string(filepath.Separator)))
	}}
	if options.Root, err = c.find(r.Root); err != nil {
		return nil, err
	}
	var paths []string
	for _, given := range r.Paths {
		if path, err := c.find(given); err != nil {
			return nil, err
		} else if path != "" {
			paths = append(paths, path)
		}
	}
	return schemafiles.Load(ctx, paths, options)
}

// placements maps files to the checkout, and leaves out those that are new or outside the repository.
func (c checkout) placements(files []schemafiles.Placement) []schemafiles.Placement {
	var found []schemafiles.Placement
	for _, p := range files {
		if p.Path, _ = c.find(p.Path); p.Path != "" {
			p.Root, _ = c.find(p.Root)
			found = append(found, p)
		}
	}
	return found
}

// extract fills the checkout. It uses an index of its own, so the repository is left as it is.
func (c checkout) extract(ctx context.Context) error {
	// The folder's name also tells the search for manifests where the repository ends.
	private := filepath.Join(c.dir, ".git")
	if err := os.Mkdir(private, 0o700); err != nil {
		return err
	}
	g := git{ctx: ctx, dir: c.top, env: []string{"GIT_INDEX_FILE=" + filepath.Join(private, "index")}}
	tree, err := g.run("", "rev-parse", "--verify", "--end-of-options", c.ref+"^{tree}")
	if err != nil {
		return fmt.Errorf("git does not know the revision %q (a shallow clone in CI needs `git fetch` first): %w", c.ref, err)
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

// find maps a path in the repository to the checkout. It returns "" for "" and for a path that did not exist yet.
func (c checkout) find(given string) (string, error) {
	if given == "" {
		return "", nil
	}
	path, err := filepath.Abs(given)
	if err != nil {
		return "", err
	}
	// Git names the top with links resolved. A link to a file keeps its own name, which is its subject.
	dir, name := path, ""
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		dir, name = filepath.Split(path)
	}
	if dir, err = filepath.EvalSymlinks(dir); err != nil {
		return "", err
	}
	inside, err := filepath.Rel(c.top, filepath.Join(dir, name))
	if err != nil || !filepath.IsLocal(inside) {
		return "", fmt.Errorf("%s is outside the git repository at %s", given, c.top)
	}
	path = filepath.Join(c.dir, inside)
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return "", nil
	}
	return path, nil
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
