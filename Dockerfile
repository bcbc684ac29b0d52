FROM python:3.12-slim

COPY . /src
RUN pip install --no-cache-dir /src && rm -r /src \
    && useradd --create-home seenit && install -d -o seenit /data

USER seenit
ENV SEENIT_HOME=/data
VOLUME /data
EXPOSE 8000
CMD ["seenit", "serve", "--host", "0.0.0.0"]
