// Package fileio reads and writes the data files that commands are given.
package fileio

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Replace makes path hold what write writes, or leaves it as it was. A file that is there
// keeps its permissions, and a new one gets perm less the umask. A symbolic link is followed.
func Replace(path string, perm fs.FileMode, write func(io.Writer) error) error {
	old, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return err
	case !old.Mode().IsRegular():
		return fmt.Errorf("%s is not a regular file: name a file, or - for standard output", path)
	default:
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return err
		}
		perm = old.Mode().Perm()
	}
	// The dot hides the unfinished file from jobs that read the whole folder.
	dir := filepath.Dir(path)
	f, err := os.OpenFile(filepath.Join(dir, ".registryd-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	defer os.Remove(f.Name())
	defer f.Close()
	if old != nil {
		if err := f.Chmod(perm); err != nil {
			return err
		}
	}
	if err := write(f); err != nil {
		return err
	}
	if err := errors.Join(f.Sync(), f.Close()); err != nil {
		return err
	}
	if err := os.Rename(f.Name(), path); err != nil {
		return err
	}
	syncFolder(dir)
	return nil
}

// syncFolder makes a rename last, on the systems that can sync a folder.
func syncFolder(dir string) {
	if folder, err := os.Open(dir); err == nil {
		_ = folder.Sync()
		folder.Close()
	}
}

// Scratch is a temporary file that Close removes.
type Scratch struct{ *os.File }

// NewScratch creates a file that only its owner can read.
func NewScratch() (Scratch, error) {
	f, err := os.CreateTemp("", "registryd-")
	if err != nil {
		return Scratch{}, err
	}
	_ = os.Remove(f.Name()) // where an open file can be removed, not even a kill leaves it behind
	return Scratch{f}, nil
}

// Close closes and removes the file.
func (s Scratch) Close() error {
	defer os.Remove(s.Name())
	return s.File.Close()
}
