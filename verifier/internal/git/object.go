package git

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strconv"
	"strings"
)

// reader is a running `git cat-file --batch`.
type reader struct {
	cmd    *exec.Cmd
	in     io.WriteCloser
	out    *bufio.Reader
	stderr bytes.Buffer
}

func (r *Repo) startReader() error {
	// It serves many calls, so it ends with Close and not with a context.
	rd := &reader{cmd: r.command(context.Background(), "cat-file", "--batch")}
	rd.cmd.Stderr = &rd.stderr
	in, errIn := rd.cmd.StdinPipe()
	out, errOut := rd.cmd.StdoutPipe()
	if err := errors.Join(errIn, errOut); err != nil {
		return err
	}
	if err := rd.cmd.Start(); err != nil {
		return err
	}
	rd.in, rd.out, r.reader = in, bufio.NewReaderSize(out, 64<<10), rd
	return nil
}

// stopReader returns what the process complained of.
func (r *Repo) stopReader() string {
	rd := r.reader
	if rd == nil {
		return ""
	}
	r.reader = nil
	_ = rd.cmd.Process.Kill()
	_ = rd.cmd.Wait()
	return strings.TrimSpace(rd.stderr.String())
}

// Object is a git object while it is being read.
type Object struct {
	ID   string
	Size int64
	io.Reader
}

// Read hands each of the objects to visit, in order, with the index of its id. All
// come from one process. visit need not read to the end, and must not call a method
// that reads objects.
func (r *Repo) Read(ctx context.Context, ids []string, visit func(i int, o Object) error) error {
	if len(ids) == 0 {
		return nil
	}
	r.Prefetch(ctx, ids)
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.reader == nil {
		if err := r.startReader(); err != nil {
			return err
		}
	}
	rd, asked := r.reader, make(chan struct{})
	go func() {
		// A failed write shows as a failed read.
		_, _ = io.Copy(rd.in, terminated(ids, "\n"))
		close(asked)
	}()
	defer func() { <-asked }()
	defer context.AfterFunc(ctx, func() { _ = rd.cmd.Process.Kill() })()
	for i, id := range ids {
		o, ok := rd.next()
		if !ok {
			complaint := r.stopReader()
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			return fmt.Errorf("git cannot read the object %s, so the clone is damaged, or is partial and cannot reach its remote: %s", id, complaint)
		}
		err := visit(i, o)
		if err == nil {
			_, err = io.Copy(io.Discard, o)
		}
		if err == nil {
			_, err = rd.out.Discard(1) // Fails too if the content was cut short.
		}
		if err != nil {
			r.stopReader()
			return err
		}
	}
	return nil
}

func (rd *reader) next() (o Object, ok bool) {
	header, _ := rd.out.ReadString('\n')
	words := strings.Fields(header)
	if len(words) != 3 {
		return Object{}, false
	}
	size, err := strconv.ParseInt(words[2], 10, 64)
	return Object{words[0], size, io.LimitReader(rd.out, size)}, err == nil
}

// ReadAll returns the content of one object.
func (r *Repo) ReadAll(ctx context.Context, id string) (data []byte, err error) {
	err = r.Read(ctx, []string{id}, func(_ int, o Object) error {
		data, err = io.ReadAll(o)
		return err
	})
	return data, err
}

// hash returns the id that the content would have as an object of this repository.
func (r *Repo) hash(kind string, size int64, content io.Reader) (string, error) {
	h := sha1.New()
	if r.format == "sha256" {
		h = sha256.New()
	}
	fmt.Fprintf(h, "%s %d\x00", kind, size)
	_, err := io.Copy(h, content)
	return hex.EncodeToString(h.Sum(nil)), err
}

func (r *Repo) emptyTree() string {
	id, _ := r.hash("tree", 0, strings.NewReader(""))
	return id
}
