package store

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"
)

// A Queue brings each batch put in it to a worker. It may lose one, which then falls due again.
type Queue interface {
	Put(context.Context, Batch) error
	// Wait returns once the workers have stopped, which they do when the queue's context ends.
	Wait()
}

// Queue starts so many workers. On PostgreSQL, those of all processes share the batches.
func (s *Store) Queue(ctx context.Context, workers int, work func(context.Context, Batch)) (Queue, error) {
	if d, ok := s.dialect.(*postgres); ok {
		q, err := s.startRiver(ctx, riverpgxv5.New(d.pool), workers, work)
		return q, s.failed(err)
	}
	return &localQueue{work: work, slots: make(chan struct{}, workers)}, nil
}

type localQueue struct {
	work    func(context.Context, Batch)
	slots   chan struct{}
	running sync.WaitGroup
}

func (q *localQueue) Put(ctx context.Context, b Batch) error {
	q.running.Go(func() {
		q.slots <- struct{}{}
		defer func() { <-q.slots }()
		q.work(ctx, b)
	})
	return nil
}

func (q *localQueue) Wait() { q.running.Wait() }

// riverTimeout ends a batch that has gone on too long. Only after it does River give up on a killed
// worker, which is why a crawl does not wait for that.
const riverTimeout = 15 * time.Minute

type riverQueue struct {
	store  *Store
	client *river.Client[pgx.Tx]
}

// Kind implements river.JobArgs.
func (Batch) Kind() string { return "crawl_batch" }

func (s *Store) startRiver(ctx context.Context, driver *riverpgxv5.Driver, count int, work func(context.Context, Batch)) (Queue, error) {
	logger := slog.New(warnings{slog.Default().Handler()})
	migrator, err := rivermigrate.New(driver, &rivermigrate.Config{Logger: logger})
	if err == nil {
		err = s.writePart(ctx, "river", func(t *tx) {
			t.script("SET LOCAL idle_in_transaction_session_timeout = 0") // it only holds the lock
			_, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
			t.fail(err)
		})
	}
	if err != nil {
		return nil, err
	}
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(ctx context.Context, job *river.Job[Batch]) error {
		work(ctx, job.Args)
		return nil
	}))
	client, err := river.NewClient(driver, &river.Config{
		Workers: workers, Queues: map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: count}}, Logger: logger,
		MaxAttempts: 1, JobTimeout: riverTimeout, RescueStuckJobsAfter: riverTimeout,
		FetchCooldown: 5 * time.Millisecond, FetchPollInterval: 500 * time.Millisecond, CompletedJobRetentionPeriod: time.Minute,
	})
	if err != nil {
		return nil, err
	}
	return riverQueue{s, client}, client.Start(ctx)
}

func (q riverQueue) Put(ctx context.Context, b Batch) error {
	_, err := q.client.Insert(ctx, b, nil)
	return q.store.failed(err)
}

func (q riverQueue) Wait() { <-q.client.Stopped() }

// warnings drops River's account of its routine.
type warnings struct{ slog.Handler }

func (w warnings) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && w.Handler.Enabled(ctx, level)
}
