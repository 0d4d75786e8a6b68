package cli

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"
	"time"

	"github.com/fatih/color"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/client"
	"github.com/registryd/registryd/cmd/registryd/internal/render"
	"github.com/registryd/registryd/cmd/registryd/internal/schemafiles"
	"github.com/registryd/registryd/compat/report"
)

// registryFlags are the flags of every command that talks to a registry.
type registryFlags struct {
	URL        string        `group:"Registry flags:" default:"http://127.0.0.1:8081" help:"The registry, or several of its nodes with commas between."`
	Token      string        `group:"Registry flags:" help:"A bearer token. The variable keeps it out of the process list."`
	CACert     string        `group:"Registry flags:" name:"ca-cert" placeholder:"FILE" help:"PEM certificates to trust in place of the system's."`
	ClientCert string        `group:"Registry flags:" placeholder:"FILE" help:"A PEM certificate to present to the registry."`
	ClientKey  string        `group:"Registry flags:" placeholder:"FILE" help:"The key of that certificate."`
	Timeout    time.Duration `group:"Registry flags:" default:"1m" help:"How long to wait for each reply."`
}

// connect returns a client that never acts on a stale reply.
func (f registryFlags) connect() (*client.Client, error) {
	options := []client.Option{client.RefuseStale(), client.WithTimeout(f.Timeout)}
	if token := strings.TrimSpace(f.Token); token != "" {
		options = append(options, client.WithBearerToken(token))
	}
	config := &tls.Config{}
	if f.CACert != "" {
		pem, err := os.ReadFile(f.CACert)
		if err != nil {
			return nil, fmt.Errorf("--ca-cert: %w", err)
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("--ca-cert: %s holds no PEM certificate", f.CACert)
		}
	}
	if (f.ClientCert == "") != (f.ClientKey == "") {
		return nil, errors.New("--client-cert and --client-key go together: give both")
	}
	if f.ClientCert != "" {
		pair, err := tls.LoadX509KeyPair(f.ClientCert, f.ClientKey)
		if err != nil {
			return nil, fmt.Errorf("--client-cert and --client-key: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return client.New(f.URL, append(options, client.WithTLS(config))...)
}

// explain adds what to do about an error of the registry.
func explain(err error) error {
	if _, untrusted := errors.AsType[x509.UnknownAuthorityError](err); untrusted {
		return fmt.Errorf("%w\nname the authority's certificate with --ca-cert", err)
	}
	if client.Code(err) == api.Unauthorized {
		return fmt.Errorf("%w\ngive a valid token with REGISTRYD_TOKEN or --token", err)
	}
	if errors.Is(err, syscall.ECONNREFUSED) && errors.Is(err, client.ErrUnavailable) {
		return fmt.Errorf("%w\nname a running registry with --url or REGISTRYD_URL, or start one with `registryd serve`", err)
	}
	return err
}

// reportFlags are the flags of every command that judges schemas.
type reportFlags struct {
	FailOn string `default:"incompatible" enum:"incompatible,migration-required" help:"The mildest verdict that exits 1: ${enum}."`
	Output string `short:"o" default:"text" enum:"text,json,github" help:"The report's format: ${enum}."`
	Color  string `default:"auto" enum:"auto,always,never" help:"When to colour text: ${enum}."`
}

func (f reportFlags) strict() bool { return f.FailOn == report.MigrationRequired.String() }

func (f reportFlags) printer(c *console) render.Printer {
	switch f.Output {
	case "json":
		return render.JSON{W: c.out}
	case "github":
		return render.GitHub{W: c.out, Workspace: os.Getenv("GITHUB_WORKSPACE")}
	default:
		return render.Text{W: c.out, Color: f.Color == "always" || f.Color == "auto" && !color.NoColor}
	}
}

// annotate also shows faults in files on a pull request, if that is the output. It returns err.
func (f reportFlags) annotate(c *console, err error) error {
	if github, ok := f.printer(c).(render.GitHub); ok {
		problems, _ := errors.AsType[schemafiles.Problems](err)
		for _, problem := range problems {
			github.Problem(problem)
		}
	}
	return err
}

// listFlags are the flags of every command that prints what a registry holds.
type listFlags struct {
	// It takes "github" so that one REGISTRYD_OUTPUT can serve a whole CI job.
	Output string `short:"o" default:"text" enum:"text,json,github" help:"The format: text or json."`
}

func (f listFlags) json() bool { return f.Output == "json" }

// paramIf returns the parameter for a call if its flag is set.
func paramIf(set bool, param client.Param) []client.Param {
	if !set {
		return nil
	}
	return []client.Param{param}
}
