-- Lets the specs run on heap tables, on a server without widecol.
CREATE SCHEMA widecol;
CREATE FUNCTION widecol.flush(regclass) RETURNS void LANGUAGE sql AS '';
CREATE FUNCTION widecol.compact(regclass) RETURNS void LANGUAGE sql AS '';
