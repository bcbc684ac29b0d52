release: seenit migrate
web: seenit serve --host 0.0.0.0 --port $PORT
worker: seenit worker
beat: seenit beat
