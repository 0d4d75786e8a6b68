package cli

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/registryd/registryd/api"
)

// subjectName refuses to be empty, so that an unset shell variable does not turn one subject into the whole registry.
type subjectName string

func (s *subjectName) UnmarshalText(text []byte) error {
	if len(text) == 0 {
		return errors.New("the subject is empty")
	}
	*s = subjectName(text)
	return nil
}

// versionNumber is a version's number, or api.Latest. It is 0 if none was given.
type versionNumber int

func (v *versionNumber) UnmarshalText(text []byte) error {
	if string(text) == "latest" {
		*v = api.Latest
		return nil
	}
	n, err := strconv.ParseInt(string(text), 10, 32)
	if err != nil || n < 1 {
		return fmt.Errorf("%q is not a version: use a number from 1, or latest", text)
	}
	*v = versionNumber(n)
	return nil
}
