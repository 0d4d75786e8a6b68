package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/mattn/go-isatty"

	"github.com/registryd/registryd/cmd/registryd/internal/fileio"
)

// standardStream stands for standard input or output where a file is named.
const standardStream = "-"

// dataFile is a file or pipe that a command reads.
type dataFile struct {
	io.ReadCloser
	name string
	// info is nil unless this is a regular file.
	info fs.FileInfo
}

func openData(c *console, path string) (dataFile, error) {
	data := dataFile{ReadCloser: io.NopCloser(c.in), name: "standard input"}
	file, _ := c.in.(*os.File)
	if path != standardStream {
		var err error
		if file, err = os.Open(path); err != nil {
			return data, err
		}
		data = dataFile{ReadCloser: file, name: path}
	}
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		data.info = info
	}
	return data, nil
}

// writeData gives write standard output, or a file that appears only when write has succeeded.
// That file is not the input, under any name, and is open to no one whom the input is closed to.
func writeData(c *console, path string, from dataFile, write func(io.Writer) error) error {
	if path == standardStream {
		return write(unbuffered{c})
	}
	perm := fs.FileMode(0o666)
	if from.info != nil {
		if existing, err := os.Stat(path); err == nil && os.SameFile(existing, from.info) {
			return fmt.Errorf("%s and %s are the same file: write the output elsewhere, so that the input stays as it is", from.name, path)
		}
		perm &= from.info.Mode().Perm() | 0o600
	}
	return fileio.Replace(path, perm, write)
}

// unbuffered passes each write on at once, for a reader that follows a live topic.
type unbuffered struct{ *console }

func (u unbuffered) Write(p []byte) (int, error) {
	n, err := u.out.Write(p)
	if err != nil {
		return n, err
	}
	return n, u.out.Flush()
}

// interrupted replaces whatever error a signal caused with what the user should know.
func interrupted(ctx context.Context, err error, state string) error {
	if err != nil && ctx.Err() != nil {
		return errors.New("interrupted: " + state)
	}
	return err
}

// showProgress keeps a line of status on a terminal until stop is called.
func showProgress(c *console, status func() string) (stop func()) {
	if terminal, ok := c.log.(*os.File); !ok || !isatty.IsTerminal(terminal.Fd()) {
		return func() {}
	}
	const clearLine = "\x1b[K"
	done := make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		for tick := time.Tick(200 * time.Millisecond); ; {
			select {
			case <-tick:
				// The cursor goes back to the start, so that other output replaces the line.
				fmt.Fprint(c.log, status(), clearLine, "\r")
			case <-done:
				fmt.Fprint(c.log, clearLine)
				return
			}
		}
	})
	return func() {
		close(done)
		drawing.Wait()
	}
}

// progress says how much of the file has been read.
func (f dataFile) progress(read int64) string {
	if f.info == nil || f.info.Size() == 0 {
		return size(read)
	}
	return fmt.Sprintf("%s of %s (%d%%)", size(read), size(f.info.Size()), 100*read/f.info.Size())
}

func size(bytes int64) string { return humanize.Bytes(uint64(bytes)) }
