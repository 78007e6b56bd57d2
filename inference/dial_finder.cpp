#include <opencv2/core.hpp>

#include "core/error.hpp"
#include "core/parallel.hpp"
#include "core/text.hpp"
#include "inference/finder.hpp"
#include "inference/model_folder.hpp"
#include "inference/predict.hpp"
#include "models/detectors/dial_detector.hpp"

namespace clocksmith {
namespace {

constexpr double most_pixels = 1280 * 960;  // of the largest size at which a picture is searched
constexpr std::size_t most_candidates = 48;
constexpr float least_logit = -3;   // of a candidate
constexpr double case_size = 1.15;  // a box against its dial

struct Candidate {
  Box box;
  float proposed = least_logit;  // the detector's logit
  float confirmed = 0;           // the reader's
  float confidence = 0;          // of its reading
  float share = 1;               // of the picture's area

  // That it is a clock. A small one needs more evidence, since a picture has many more places for those. The
  // weights were chosen on photos with and without clocks.
  float logit() const { return proposed + confirmed + 3 * confidence + 0.7F * std::log(share) - 4; }

  float prominence() const { return std::sqrt(share) * (0.5F + confidence) / (1 + std::exp(-logit() / 2)); }
};

Box box_around(Point centre, Point sides) {
  return Box::between(centre - sides * (case_size / 2), centre + sides * (case_size / 2));
}

class DialFinder {
 public:
  DialFinder(std::shared_ptr<DialDetector> detector, std::shared_ptr<Reader> reader, at::Device device)
      : detector_(std::move(detector)), reader_(std::move(reader)), device_(device) {}

  std::vector<Detection> operator()(const cv::Mat& rgb) const {
    const at::NoGradGuard no_gradients;
    std::vector<Candidate> candidates = proposals(rgb);
    candidates.push_back({Box::between({}, {1.0 * rgb.cols, 1.0 * rgb.rows})});
    // The second look is at the dial that the first one found.
    confirm(rgb, candidates);
    std::erase_if(candidates, [](const Candidate& c) { return c.confirmed < -4 || c.box.empty(); });
    confirm(rgb, candidates);
    std::ranges::stable_sort(candidates, std::greater(), &Candidate::prominence);

    std::vector<Detection> clocks;
    Detection nothing;
    for (const Candidate& candidate : candidates) {
      const float score = 1 / (1 + std::exp(-candidate.logit()));
      if (score > 0.5 && !candidate.box.empty()) {
        clocks.push_back({candidate.box, score});
      } else {
        nothing.score = std::max(nothing.score, score);
      }
    }
    return clocks.empty() ? std::vector{nothing} : without_overlaps(clocks);
  }

 private:
  // At each half of the picture's size, until a dial that fills it is small enough.
  std::vector<Candidate> proposals(const cv::Mat& rgb) const {
    std::vector<Candidate> found;
    cv::Mat level = rgb;
    for (double scale = std::min(1.0, std::sqrt(most_pixels / static_cast<double>(rgb.total())));;
         scale /= 2) {
      const cv::Size size(cvCeil(rgb.cols * scale), cvCeil(rgb.rows * scale));
      if (size != level.size()) level = resized(level, size);
      propose(level, Homography::scaling(1.0 * rgb.cols / size.width, 1.0 * rgb.rows / size.height), found);
      if (std::min(size.width, size.height) <= 32) break;
    }
    std::ranges::stable_sort(found, std::greater(), &Candidate::proposed);
    std::vector<Candidate> kept;
    for (Candidate& next : found) {
      next.box = next.box.clamped(rgb.cols, rgb.rows);
      const auto repeats = [&](const Candidate& earlier) { return overlap(earlier.box, next.box) > 0.4; };
      if (kept.size() < most_candidates && !next.box.empty() && std::ranges::none_of(kept, repeats))
        kept.push_back(next);
    }
    return kept;
  }

  // Intersection over union.
  static double overlap(const Box& a, const Box& b) {
    const cv::Rect2f first(a.x, a.y, a.width, a.height);
    const cv::Rect2f second(b.x, b.y, b.width, b.height);
    const double shared = (first & second).area();
    return shared / (first.area() + second.area() - shared);
  }

  void propose(const cv::Mat& level, const Homography& image_from_level,
               std::vector<Candidate>& found) const {
    constexpr int margin = DialDetector::stride;
    const auto far_margin = [](int side) { return margin + (margin - side % margin) % margin; };
    cv::Mat padded;
    cv::copyMakeBorder(level, padded, margin, far_margin(level.rows), margin, far_margin(level.cols),
                       cv::BORDER_REPLICATE);
    const at::Tensor pixels = at::from_blob(padded.data, {1, padded.rows, padded.cols, 3}, at::kByte);
    const at::Tensor cells = detector_->cells(evaluation_input({pixels.to(device_)}).images)[0].cpu();
    const auto rows = cells.accessor<float, 2>();
    for (std::int64_t i = 0; i < rows.size(0); ++i) {
      const auto cell = rows[i];
      if (cell[0] > least_logit)
        found.push_back(
            {box_around({cell[1] - margin, cell[2] - margin}, {cell[3], cell[4]}).moved(image_from_level),
             cell[0]});
    }
  }

  void confirm(const cv::Mat& rgb, std::vector<Candidate>& candidates) const {
    if (candidates.empty()) return;
    const auto processor = reader_->processor();
    const View view = processor->view(Framing::box);
    ImageBatch batch = processor->allocate(std::ssize(candidates), false);
    const auto crop_of = [&](std::size_t i) { return plan_crop(rgb.size(), candidates[i].box, view); };
    parallel_each(candidates.size(),
                  [&](std::size_t i) { processor->put(cut_view(rgb, crop_of(i), view.size), i, batch); });
    const auto answers = reader_->encode(evaluation_input({batch.stacked.to(device_)}));
    const Decoded best = answers->decode();
    const at::Tensor absent =
        answers->log_probs(at::full_like(best.answers, Answer::no_clock_code).unsqueeze(1));
    const at::Tensor logits = (at::log(-absent.expm1()) - absent).clamp(-20, 20).cpu();
    const at::Tensor confidences = (best.confidences * best.answers.ne(Answer::no_clock_code)).cpu();
    const at::Tensor dials = best.dials.cpu();
    for (std::size_t i = 0; i < candidates.size(); ++i) {
      const auto row = static_cast<std::int64_t>(i);
      const Homography dial = image_from_dial(dials[row], crop_of(i), view).affine_at({});
      const Point sides{2 * std::hypot(dial.m[0], dial.m[1]), 2 * std::hypot(dial.m[3], dial.m[4])};
      candidates[i] = {box_around(dial({}), sides).clamped(rgb.cols, rgb.rows), candidates[i].proposed,
                       logits[row].item<float>(), confidences[row].item<float>()};
      candidates[i].share =
          candidates[i].box.width * candidates[i].box.height / static_cast<float>(rgb.total());
    }
  }

  std::shared_ptr<DialDetector> detector_;
  std::shared_ptr<Reader> reader_;
  at::Device device_;
};

}  // namespace

Finder dial_finder(const std::string& model, const Compute& compute) {
  const auto ready = [&](std::string_view name) {
    std::shared_ptr<Reader> reader = load_model(name).reader;
    reader->place(compute.device, false);
    reader->eval();
    return reader;
  };
  const auto detector = std::dynamic_pointer_cast<DialDetector>(ready(model));
  if (!detector)
    throw InputError(
        strf("the detector {} is a reader. Give a DETR model, or one that `train --model detector` made.",
             quote(model)));
  return DialFinder{detector, ready(shipped_reader), compute.device};
}

}  // namespace clocksmith
