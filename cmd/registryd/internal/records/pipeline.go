package records

import (
	"context"
	"errors"
	"io"
	"runtime"
	"sync"
)

// Totals count what a run read and wrote.
type Totals struct {
	Records    int64 `json:"records"`
	Tombstones int64 `json:"tombstones"`
	In         Sizes `json:"in"`
	Out        Sizes `json:"out"`
}

// Sizes are in bytes.
type Sizes struct {
	// Records is the size of the records alone, before compression.
	Records int64 `json:"records"`
	File    int64 `json:"file"`
}

func (t *Totals) add(more Totals) {
	t.Records += more.Records
	t.Tombstones += more.Tombstones
	t.In.Records += more.In.Records
	t.Out.Records += more.Out.Records
	t.Out.File += more.Out.File
}

// worker handles one batch of the input after another, in buffers of its own.
type worker interface {
	// read takes the next batch. One worker reads at a time. After an error,
	// which is io.EOF at the end, the batch holds what came before it.
	read() error
	// process turns the batch into output.
	process(*output) error
}

// output takes a worker's results, and writes them when all earlier batches have been written.
type output struct {
	Totals
	buf []byte

	ctx  context.Context
	w    io.Writer
	turn <-chan struct{}
}

// spill writes what is held if that is much, so that a batch that grows a lot takes no more memory.
func (o *output) spill() error {
	if len(o.buf) < flushSize {
		return nil
	}
	return o.flush()
}

func (o *output) flush() error {
	select {
	case <-o.turn:
	case <-o.ctx.Done():
	}
	if o.ctx.Err() != nil {
		return context.Cause(o.ctx)
	}
	n, err := o.w.Write(o.buf)
	o.Out.File += int64(n)
	o.buf = o.buf[:0]
	return err
}

// pipeline passes the input through workers and keeps its order.
type pipeline struct {
	in *Input

	reading sync.Mutex
	ended   bool
	// last is closed once the batch that was read last has been written.
	last chan struct{}
}

// run writes all that comes before the input's first fault, and returns that fault.
func run(in *Input, w io.Writer, newWorker func() worker) (Totals, error) {
	p := &pipeline{in: in, last: make(chan struct{})}
	close(p.last)
	// One more than the cores keeps them busy while a worker waits to read or write.
	outputs := make([]output, runtime.GOMAXPROCS(0)+1)
	var workers sync.WaitGroup
	for i := range outputs {
		outputs[i] = output{ctx: in.ctx, w: w}
		workers.Go(func() {
			if err := p.work(newWorker(), &outputs[i]); err != nil {
				in.stop(err)
			}
		})
	}
	workers.Wait()
	totals := Totals{In: Sizes{File: in.Progress()}}
	for i := range outputs {
		totals.add(outputs[i].Totals)
	}
	return totals, context.Cause(in.ctx)
}

func (p *pipeline) work(w worker, out *output) error {
	for {
		p.reading.Lock()
		if p.ended {
			p.reading.Unlock()
			return nil
		}
		readErr := w.read()
		written := make(chan struct{})
		out.turn, p.last, p.ended = p.last, written, readErr != nil
		p.reading.Unlock()

		fault := w.process(out)
		if fault == nil && !errors.Is(readErr, io.EOF) {
			fault = readErr
		}
		if err := out.flush(); err != nil {
			return err
		}
		if fault != nil {
			return fault
		}
		close(written)
	}
}
