mod limits;
mod quality;
mod scheme;
mod stream;
mod streams;
mod timeline;
