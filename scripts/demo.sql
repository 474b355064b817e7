SET timezone = 'UTC';
SELECT setseed(0.42) \gset

\echo
\echo '== 1. A wide-column table: a partition for each sensor, its newest reading first'
\echo
\set ECHO queries
CREATE EXTENSION widecol;
CREATE TABLE readings (
    sensor_id int, ts timestamptz, temp float8, humidity float8,
    PRIMARY KEY (sensor_id, ts)
) USING widecol WITH (partition_key = 'sensor_id', clustering_key = 'ts DESC');
\set ECHO none

\echo
\echo '== 2. Loading a day of readings from 250 sensors, and the same rows into a heap table'
\echo
CREATE TABLE readings_heap (LIKE readings, PRIMARY KEY (sensor_id, ts)) USING heap;
INSERT INTO readings_heap
SELECT sensor_id, timestamptz '2025-06-01' + minute * interval '1 minute',
       round((1200 + sensor_id * 4 - 500 * cos(minute / 229.0) + random() * 20)) / 100,
       round((550 + 150 * cos(minute / 229.0) + random() * 10)) / 10
FROM generate_series(0, 1439) minute, generate_series(1, 250) sensor_id
ORDER BY minute, sensor_id;
\set ECHO queries
INSERT INTO readings SELECT * FROM readings_heap;
VACUUM ANALYZE readings, readings_heap;
\set ECHO none

\echo
\echo '== 3. The ring: a key''s token picks a range, and one worker flushes and compacts each range'
\echo
\set ECHO queries
SELECT first_token, last_token, worker, runs, rows, pg_size_pretty(bytes) AS size
FROM widecol.ranges WHERE relation = 'readings'::regclass ORDER BY first_token;
\set ECHO none

\echo '== 4. A query for one sensor reads one range, needs no sort, and stops at its LIMIT'
\echo
\set ECHO queries
SELECT * FROM readings WHERE sensor_id = 42 ORDER BY ts DESC LIMIT 3;
EXPLAIN (ANALYZE, COSTS OFF, TIMING OFF, SUMMARY OFF)
SELECT * FROM readings WHERE sensor_id = 42 ORDER BY ts DESC LIMIT 3;
\set ECHO none

\echo '== 5. The size beside heap, primary keys included'
\echo
SELECT name AS "table", rows, pg_size_pretty(bytes) AS size,
       round(bytes::numeric / rows, 1) AS "bytes a row",
       round(100.0 * bytes / pg_total_relation_size('readings_heap'), 1) || '%' AS "of heap"
FROM (SELECT 'readings' AS name, count(*) AS rows FROM readings
      UNION ALL SELECT 'readings_heap', count(*) FROM readings_heap) tables,
     pg_total_relation_size(name::regclass) bytes
ORDER BY name;
