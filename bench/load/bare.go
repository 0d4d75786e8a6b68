package main

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/registryd/registryd/internal/load"
)

const (
	bareTarget = "bare"
	// bareVariable makes this program the bare server, so that it has a process of its own like the others.
	bareVariable = "LOAD_SERVE_BARE"
	// bareReplyBytes is about the size of a reply that holds one of the default schemas.
	bareReplyBytes = 1800
)

func startBare() (target load.Target, stop func(), err error) {
	self, err := os.Executable()
	if err != nil {
		return target, nil, err
	}
	server := exec.Command(self)
	server.Env = append(os.Environ(), bareVariable+"=1")
	lifeline, err := server.StdinPipe()
	if err != nil {
		return target, nil, err
	}
	address, err := server.StdoutPipe()
	if err == nil {
		err = server.Start()
	}
	if err == nil {
		_, err = fmt.Fscanln(address, &target.Address)
	}
	return target, func() { _, _ = lifeline.Close(), server.Wait() }, err
}

// serveBare prints its address, and serves until its standard input closes.
func serveBare() error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	fmt.Println(listener.Addr())
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		os.Exit(0)
	}()
	reply := []byte(`{"id":1,"schema":"` + strings.Repeat("x", bareReplyBytes) + `"}`)
	e := echo.New()
	e.Any("/*", func(c echo.Context) error { return c.Blob(http.StatusOK, echo.MIMEApplicationJSON, reply) })
	return http.Serve(listener, e)
}
