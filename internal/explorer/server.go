package explorer

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/scmosaic/scmosaic/internal/fault"
	"github.com/scmosaic/scmosaic/internal/progress"
	"github.com/scmosaic/scmosaic/internal/report"
)

// Server offers an explorer on the loopback interface, to whoever knows its address.
//
// Other users of the machine can reach that interface, and other sites can make a browser call it. So every
// request for data must carry a secret, which the page takes from the address's fragment and sends in a header.
type Server struct {
	explorer *Explorer
	listener net.Listener
	token    string
}

// Listen opens a port for e; 0 picks a free one.
func Listen(ctx context.Context, e *Explorer, port uint16) (*Server, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:"+strconv.Itoa(int(port)))
	if err != nil {
		return nil, fault.Inputf("%w; choose another --port, or leave it out", err)
	}
	return &Server{e, listener, rand.Text()}, nil
}

// URL returns the address to open, which holds the secret.
func (s *Server) URL() string { return "http://" + s.listener.Addr().String() + "/#token=" + s.token }

// Serve answers requests until ctx ends, and then waits for those under way.
func (s *Server) Serve(ctx context.Context) error {
	server := &http.Server{
		Handler:     s.routes(),
		ReadTimeout: time.Minute,
		BaseContext: func(net.Listener) context.Context { return progress.Silent(ctx) },
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(s.listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		return server.Shutdown(context.WithoutCancel(ctx))
	}
}

func (s *Server) routes() http.Handler {
	e, api := s.explorer, http.NewServeMux()
	api.Handle("POST /api/page", answer(e.page))
	api.Handle("POST /api/column", answer(e.column))
	api.Handle("POST /api/search", answer(e.search))
	api.Handle("POST /api/feature", answer(e.feature))
	api.Handle("POST /api/cell", answer(e.cell))
	api.Handle("POST /api/joint", answer(e.joint))
	api.Handle("POST /api/contrast", answer(e.contrast))
	api.Handle("POST /api/names", answer(e.names))
	api.Handle("POST /api/rename", answer(e.rename))
	// The largest request is a lasso, with a number of up to nine digits for each cell.
	limit := 1<<20 + 10*int64(e.result.Mosaic.Len())

	site := http.NewServeMux()
	site.Handle("/api/", s.withSecret(http.MaxBytesHandler(api, limit)))
	site.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_ = report.WriteHTML(w, nil) // It fails only if the browser has gone.
	})
	return ownOriginOnly(site)
}

// ownOriginOnly refuses requests from other sites, also from one whose name resolves to this
// machine (DNS rebinding). Any port will do in Host, since an SSH tunnel may change it.
func ownOriginOnly(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", "frame-ancestors 'none'") // The page states the rest of its policy.
		w.Header().Set("Cross-Origin-Opener-Policy", "same-origin")
		w.Header().Set("Cross-Origin-Resource-Policy", "same-origin")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		host, origin := (&url.URL{Host: r.Host}).Hostname(), r.Header.Get("Origin")
		if host != "127.0.0.1" && host != "localhost" || origin != "" && origin != "http://"+r.Host {
			http.Error(w, "The explorer answers only its own page, at 127.0.0.1 or localhost.", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func (s *Server) withSecret(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+s.token)) != 1 {
			http.Error(w, "This address is not that of the running explorer. Open the one that scmosaic view printed.", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// answer makes a handler that takes and gives JSON.
func answer[Request, Response any](respond func(context.Context, Request) (Response, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var request Request
		if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		switch response, err := respond(r.Context(), request); {
		case errors.Is(err, fault.ErrInput):
			http.Error(w, err.Error(), http.StatusBadRequest)
		case err != nil:
			http.Error(w, err.Error(), http.StatusInternalServerError)
		default:
			w.Header().Set("Content-Type", "application/json")
			_ = json.NewEncoder(w).Encode(response) // It fails only if the browser has gone.
		}
	}
}
